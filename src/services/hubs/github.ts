// Links to a file, a file's page, a release or one of its assets on GitHub.
import { Refusal } from "../../base/errors.ts";
import { asSha256, type Hub, nameIn, onlyModel } from "./hub.ts";
import { requestJson, shown } from "./request.ts";

interface Asset {
  name: string;
  size?: number;
  digest?: string | null;
  browser_download_url: string;
}

const FILE = /^(\/[^/]+\/[^/]+)\/(?:blob|raw)(\/.+)$/;
const RELEASE =
  /^(\/[^/]+\/[^/]+)(?:\/releases(?:\/latest(\/download\/.+)?|\/tag\/(.+?)|\/download\/(.+)(\/[^/]+))?)?\/?$/;

export const github: Hub = async (link, wanted, reach) => {
  // Unlike raw.githubusercontent.com, `raw` leads on to files that are kept in Git LFS.
  if (FILE.test(link.pathname))
    return { url: new URL(link.pathname.replace(FILE, "$1/raw$2"), "https://github.com"), name: nameIn(link) };

  const [, repo, latestAsset, pageTag, assetTag, asset] = RELEASE.exec(link.pathname) ?? [];
  if (!repo) throw new Refusal("invalid_argument", `${shown(link)} is not the link of a file or a release on GitHub.`);
  const tag = pageTag ?? assetTag;
  const url = new URL(
    `${reach.settings.COMFYUI_GITHUB_API_URL}/repos${repo}/releases/${tag ? `tags/${tag}` : "latest"}`,
  );
  const assets = requestJson<{ assets?: Asset[] }>({ url }, reach).then((release) => release.assets ?? []);
  // A direct link needs the API only for the hash, and the API allows few calls an hour.
  const found =
    (latestAsset ?? asset)
      ? (await assets.catch(() => [])).find(({ name }) => name === nameIn(link))
      : onlyModel(await assets, wanted, shown(link));
  if (!found) return { url: new URL(link.pathname, "https://github.com"), name: nameIn(link) };
  return {
    url: new URL(found.browser_download_url),
    name: found.name,
    size: found.size,
    sha256: asSha256(found.digest),
  };
};

/** `owner/repo` from any way of writing a GitHub repository's address. */
export function repositoryOf(address: unknown): string | undefined {
  const written =
    /^(?:(?:https?:\/\/)?(?:www\.)?github\.com\/|git@github\.com:)(\w[\w-]*\/[\w-][\w.-]*?)(?:\.git)?(?:[/?#@].*)?$/i;
  return typeof address === "string" ? written.exec(address.trim())?.[1] : undefined;
}
