// `canvas:` or `canvas:<browser tab>`: the workflow that is open in the editor, unsaved changes included.

import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { readWorkflow } from "../../workflow/read.ts";
import { describeReading } from "./describe.ts";
import { bypassEditorOnly } from "./editor-only.ts";
import { queuer } from "./queue.ts";
import { Session } from "./session.ts";

export async function open(name: string, context: Context): Promise<Opened> {
  const session = await Session.open(name, context);
  return {
    ref: session.ref,
    // A copy, since the session compares edits with the graph as it was read.
    file: readWorkflow(structuredClone(session.reading.graph)),
    runnable: { format: "ui", document: bypassEditorOnly(session.reading.graph, session.reading.editorOnly) },
    notes: describeReading(session.reading),
    live: { replace: (edited) => session.replace(edited), undo: () => session.travel("undo") },
    queue: queuer(session),
  };
}
