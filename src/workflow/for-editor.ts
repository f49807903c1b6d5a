// An API prompt as a document for people to open. The editor rewrites `{a|b}` and `//`, so text is escaped for it.
import type { Catalogue } from "./catalogue.ts";
import type { Document } from "./document.ts";
import { lift } from "./lift.ts";
import { liftedOf } from "./nodes/quirks.ts";
import { writeWidget } from "./nodes/write.ts";
import { literally } from "./parameters/choices.ts";
import type { Prompt } from "./prompt.ts";
import { View } from "./view.ts";

/** Changes the document in place. Nodes that came from no prompt are left alone. */
export function escapeLifted(document: Document, catalogue: Catalogue): Document {
  const view = new View(document, catalogue);
  for (const node of document.nodes) {
    const lifted = liftedOf(node);
    if (!lifted || lifted.escaped) continue;
    for (const widget of view.widgets(node)) {
      if (!widget.declared?.options.dynamicPrompts || typeof widget.value !== "string") continue;
      lifted.escaped = true;
      const text = literally(widget.value);
      if (text !== widget.value) writeWidget(view, node, widget, text);
    }
  }
  return document;
}

/** Laid out from left to right. Both the editor and `compile` make the same prompt of it again. */
export function liftForEditor(prompt: Prompt, catalogue: Catalogue): Document {
  return escapeLifted(lift(prompt, catalogue), catalogue);
}
