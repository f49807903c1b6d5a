// API v2 lists neither nodes nor models, so its server borrows those lists.
import { Refusal } from "../../../base/errors.ts";
import { ifFound } from "../../../base/net/errors.ts";
import type { Catalogue } from "../../../workflow/catalogue.ts";
import { NodeCatalogue } from "../catalogue.ts";
import { Http } from "../http.ts";
import type { Comfy } from "../index.ts";

const SAY_WHERE =
  "Set COMFYUI_CATALOGUE to the name of a server with the same nodes and models, or to a file saved from such a server's /object_info.";

/** Where a server's nodes and models are listed. */
export interface Lists {
  catalogue: NodeCatalogue;
  /** Reaches the routes that list models. */
  http: Http;
}

/** Comfy Cloud still answers its older API at the same address. */
function fromOlderApi({ server }: Http): Lists {
  const http = new Http(() => ({ ...server, dialect: "cloud" }));
  async function fetchAll(): Promise<Catalogue> {
    const { fetchCatalogue } = await import("../whole-catalogue.ts");
    const catalogue = await ifFound(fetchCatalogue(http));
    if (catalogue) return catalogue;
    throw new Refusal("bad_setting", `API v2 at ${server.url} does not describe its nodes. ${SAY_WHERE}`);
  }
  return { http, catalogue: new NodeCatalogue(http, fetchAll) };
}

export function borrowLists(http: Http, named: (name: string) => Comfy): Lists {
  const source = http.server.catalogue;
  if (!source) return fromOlderApi(http);
  if ("file" in source) {
    const read = async (): Promise<Catalogue> => (await import("../saved-catalogue.ts")).readCatalogue(source.file);
    return { http, catalogue: new NodeCatalogue(http, read) };
  }
  const lender = named(source.server);
  if (lender.server.dialect !== "v2") return lender;
  throw new Refusal("bad_setting", `The server ${source.server} speaks API v2, and has no nodes to lend. ${SAY_WHERE}`);
}
