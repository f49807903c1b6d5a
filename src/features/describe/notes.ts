// The notes that a workflow's author left on its canvas.
import { type Document, graphsOf } from "../../workflow/document.ts";

export interface Note {
  title?: string;
  text: string;
}

const NOTE_CLASS = /^(Markdown)?Note\b/;

/** Each text once, however many notes hold it. */
export function notesOf(document: Document): Note[] {
  const notes = graphsOf(document)
    .flatMap((graph) => graph.nodes)
    .filter(({ type }) => NOTE_CLASS.test(type))
    .flatMap(({ title, widgets_values }) => {
      const [text] = Object.values(widgets_values ?? []);
      return typeof text === "string" && text.trim() ? [{ title, text: text.trim() }] : [];
    });
  return [...new Map(notes.map((note) => [note.text, note])).values()];
}
