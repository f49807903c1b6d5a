// Links to a file, a file's page, a folder or a whole repository on Hugging Face.
import { Refusal } from "../../base/errors.ts";
import { type About, type Hub, nameIn, onlyModel } from "./hub.ts";
import { type Address, type Reach, requestJson, requestPages, shown } from "./request.ts";

/** A page of a repository's files has up to 1,000. */
const MOST_TREE_PAGES = 30;

export interface Repository {
  id: string;
  downloads?: number;
  gated?: false | string;
  tags?: string[];
  pipeline_tag?: string;
  /** The head of its README, as its author typed it. */
  cardData?: Record<string, unknown> | null;
  siblings?: { rfilename: string; size?: number }[];
}

export function onHuggingFace(route: string, { settings }: Reach): Address {
  const { HF_ENDPOINT: endpoint, HF_TOKEN: token } = settings;
  return {
    url: new URL(`${endpoint}/${route}`),
    login: { origin: new URL(endpoint).origin, setting: "HF_TOKEN", token },
  };
}

export const encodePath = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

export function aboutRepository({ cardData }: Repository): About {
  const [[base], prompt] = [[cardData?.base_model].flat(), cardData?.instance_prompt];
  return {
    base: typeof base === "string" ? base.split("/").at(-1) : undefined,
    triggers: typeof prompt === "string" && prompt.trim() ? [prompt] : undefined,
  };
}

const LINK =
  /^\/((?:datasets\/|spaces\/)?[^/]+(?:\/[^/]+)??)(?:\/(resolve|blob|raw|tree)\/(refs\/\w+\/[^/]+|[^/]+)(?:\/(.+?))?)?\/?$/;

export const huggingFace: Hub = async (link, wanted, reach) => {
  const endpoint = reach.settings.HF_ENDPOINT;
  const route = link.href.startsWith(endpoint) ? shown(link).slice(endpoint.length) : link.pathname;
  const [, repo, view = "tree", ref = "main", given = ""] = LINK.exec(route) ?? [];
  if (!repo)
    throw new Refusal("invalid_argument", `${shown(link)} is not the link of a Hugging Face repository or file.`);
  const revision = ref.replaceAll("/", "%2F");

  const owner = /^(datasets|spaces)\//.test(repo) ? repo : `models/${repo}`;

  let path = given;
  if (view === "tree") {
    const tree = onHuggingFace(`api/${owner}/tree/${revision}${given && `/${given}`}?recursive=true`, reach);
    const pages = await Array.fromAsync(requestPages<{ path: string }>(tree, reach, MOST_TREE_PAGES));
    const files = pages.flat().map((entry) => ({ name: entry.path }));
    const { name } = onlyModel(files, link.searchParams.get("show_file_info") ?? wanted, shown(link));
    path = encodePath(name);
  }
  const address = onHuggingFace(`${repo}/resolve/${revision}/${path}`, reach);
  return {
    ...address,
    name: nameIn(address.url),
    // Repositories made for ComfyUI keep each file in a folder of the name that it belongs in.
    folder: path.split("/").at(-2),
    etagIsHash: true,
    page: `https://huggingface.co/${repo}`,
    about: async (later) => aboutRepository(await requestJson(onHuggingFace(`api/${owner}`, later), later)),
  };
};
