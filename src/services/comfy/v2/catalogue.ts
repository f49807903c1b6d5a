// API v2 has no node catalogue, so its server borrows one.
import { Refusal } from "../../../base/errors.ts";
import { ifFound } from "../../../base/net/errors.ts";
import { fetchCatalogue, NodeCatalogue } from "../catalogue.ts";
import { Http } from "../http.ts";
import type { Comfy } from "../index.ts";
import type { Server } from "../server.ts";

const SAY_WHERE =
  "Set COMFYUI_CATALOGUE to the name of a server with the same nodes and models, or to a file saved from such a server's /object_info.";

/** Comfy Cloud still answers its older API at the same address. */
async function fromOlderApi(server: Server): ReturnType<typeof fetchCatalogue> {
  const catalogue = await ifFound(fetchCatalogue(new Http(() => ({ ...server, dialect: "cloud" }))));
  if (catalogue) return catalogue;
  throw new Refusal("bad_setting", `API v2 at ${server.url} does not describe its nodes. ${SAY_WHERE}`);
}

export function borrowCatalogue(http: Http, named: (name: string) => Comfy): NodeCatalogue {
  const { server } = http;
  const source = server.catalogue;
  if (!source) return new NodeCatalogue(http, () => fromOlderApi(server));
  if ("file" in source)
    return new NodeCatalogue(http, async () => (await import("../saved-catalogue.ts")).readCatalogue(source.file));
  const lender = named(source.server);
  if (lender.server.dialect !== "v2") return lender.catalogue;
  throw new Refusal("bad_setting", `The server ${source.server} speaks API v2, and has no nodes to lend. ${SAY_WHERE}`);
}
