// `canvas:` or `canvas:<browser tab>`: the workflow that is open in the editor, unsaved changes included.

import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { readWorkflow } from "../../workflow/read.ts";
import { replaceGraph, undoLastEdit } from "./edit.ts";
import { bypassEditorOnly } from "./editor-only.ts";
import { queueThroughPage } from "./queue.ts";
import { Session } from "./session.ts";

export async function open(name: string, context: Context): Promise<Opened> {
  const session = await Session.open(name, context);
  const { reading } = session;
  const { path, subgraph, selected, error } = reading;
  return {
    ref: session.ref,
    // A copy, since the session compares edits with the graph as it was read.
    file: readWorkflow(structuredClone(reading.graph)),
    runnable: { format: "ui", document: bypassEditorOnly(reading.graph, reading.editorOnly) },
    editor: { name: reading.name, path, subgraph, selected, error: error ?? undefined },
    live: {
      replace: (edited) => replaceGraph(session, edited),
      undo: () => undoLastEdit(session),
    },
    // The editor steps them itself, as it does for the Run button.
    keepsSeeds: true,
    queue: queueThroughPage(session),
  };
}
