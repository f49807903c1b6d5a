// What cannot be checked on a server that speaks API v2.
import type { Context } from "../../services/context.ts";
import type { Note } from "../../workflow/problem.ts";

export function uncheckedNotes({ comfy: { server } }: Context): Note[] {
  if (server.dialect !== "v2") return [];
  const { catalogue } = server;
  const source = !catalogue ? "its older API" : "file" in catalogue ? catalogue.file : `the server ${catalogue.server}`;
  const message = `API v2: nodes and models were checked against ${source}. Node packs' scripts, the log, text outputs and any charge for GPU time are not covered.`;
  return [{ code: "borrowed_catalogue", value: source, message }];
}
