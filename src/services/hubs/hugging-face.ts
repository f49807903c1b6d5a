// Links to a file, a file's page, a folder or a whole repository on Hugging Face.
import { Refusal } from "../../base/errors.ts";
import { type Hub, nameIn, onlyModel } from "./hub.ts";
import { requestJson, shown } from "./request.ts";

const LINK =
  /^\/((?:datasets\/|spaces\/)?[^/]+(?:\/[^/]+)??)(?:\/(resolve|blob|raw|tree)\/(refs\/\w+\/[^/]+|[^/]+)(?:\/(.+?))?)?\/?$/;

export const huggingFace: Hub = async (link, wanted, reach) => {
  const { HF_ENDPOINT: endpoint, HF_TOKEN: token } = reach.settings;
  const login = { origin: new URL(endpoint).origin, setting: "HF_TOKEN", token };
  const route = link.href.startsWith(endpoint) ? shown(link).slice(endpoint.length) : link.pathname;
  const [, repo, view = "tree", ref = "main", given = ""] = LINK.exec(route) ?? [];
  if (!repo)
    throw new Refusal("invalid_argument", `${shown(link)} is not the link of a Hugging Face repository or file.`);
  const revision = ref.replaceAll("/", "%2F");

  let path = given;
  if (view === "tree") {
    const owner = /^(datasets|spaces)\//.test(repo) ? repo : `models/${repo}`;
    const url = new URL(`${endpoint}/api/${owner}/tree/${revision}${given && `/${given}`}?recursive=true`);
    const entries = await requestJson<{ path: string }[]>({ url, login }, reach);
    const files = Array.from(entries, (entry) => ({ name: entry.path }));
    const { name } = onlyModel(files, link.searchParams.get("show_file_info") ?? wanted, shown(link));
    path = name.split("/").map(encodeURIComponent).join("/");
  }
  const url = new URL(`${endpoint}/${repo}/resolve/${revision}/${path}`);
  // Repositories made for ComfyUI keep each file in a folder of the name that it belongs in.
  return { url, login, name: nameIn(url), folder: path.split("/").at(-2), etagIsHash: true };
};
