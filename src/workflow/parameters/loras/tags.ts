// `<lora:name:0.8>` in a prompt, which ComfyUI's own encoders would take as plain words.
import type { Note } from "../../problem.ts";
import { nameNode } from "../../validate/graph.ts";
import type { Draft } from "../draft.ts";
import type { Plan } from "../plan.ts";
import { findPrompts } from "../prompts.ts";
import type { Slot, Wiring } from "../wiring.ts";
import { LORA_TAG } from "./request.ts";

/** Nodes that load the LoRAs named in their text, and the input that must be linked for that. */
const READERS: [classes: RegExp, needs?: string][] = [
  [/^(SDXL )?Power Prompt( - Positive)? \(rgthree\)$/, "opt_model"],
  [/^ImpactWildcardEncode$|^WildcardEncode \/\/Inspire$|^LoRA Text Loader \(LoraManager\)$/],
  [/^LoraTagLoader$|^PCLazyLoraLoader|^ScheduleToModel$/],
  [/^easy (\w+Loader|loraPromptApply|pipeEdit)$|^ttN (pipeLoader(SDXL)?_v2|conditioning)$/],
];

export const hasLoraTag = (value: unknown): value is string => typeof value === "string" && /<lora:/i.test(value);

export function withoutTags(text: string): string {
  const marked = text.replace(LORA_TAG, "\0");
  return marked.replace(/(?<![ ,])[ ,]*\0[\0 ,]*/g, (gap, at) => {
    if (at === 0 || at + gap.length === marked.length) return "";
    return gap.includes(",") ? ", " : " ";
  });
}

/** A test for the prompt's widgets whose tags no node would read. */
function unreadPrompts(wiring: Wiring): (slot: Slot) => boolean {
  const readers = [...wiring.active].filter((id) => {
    const { class_type, inputs } = wiring.node(id);
    return READERS.some(([classes, needs]) => classes.test(class_type) && (!needs || needs in inputs));
  });
  const read = wiring.upstream(readers);
  const prompts = new Set(
    findPrompts(wiring, "positive").flatMap((slots) => slots.map((slot) => wiring.widgetKey(slot))),
  );
  return (slot) => prompts.has(wiring.widgetKey(slot)) && !read.has(slot.origin.node);
}

/** Takes the tags out of the prompts that these plans have written, and gives them by the override's key. */
export function takeTags(draft: Draft, wiring: Wiring, plans: Plan[]): Record<string, string[]> {
  const tagged = plans.flatMap(({ key, changes }) =>
    changes.filter(({ value }) => hasLoraTag(value)).map((change) => ({ key, change })),
  );
  if (tagged.length === 0) return {};
  const isUnread = unreadPrompts(wiring);
  const tags: Record<string, string[]> = {};
  for (const { key, change } of tagged) {
    const source = wiring.source(change.slot.origin);
    if (!source || !isUnread(change.slot)) continue;
    tags[key] = String(change.value).match(LORA_TAG) ?? [];
    change.value = withoutTags(String(change.value));
    draft.set(source, withoutTags(String(draft.get(source))));
  }
  return tags;
}

/** Tags that the author saved are sent as the editor would send them, so that a picture can be made again. */
export function savedTagNotes(wiring: Wiring): Note[] {
  const tagged = wiring.ports.filter((port) => hasLoraTag(wiring.value(port)));
  if (tagged.length === 0) return [];
  const isUnread = unreadPrompts(wiring);
  return tagged
    .filter((port) => isUnread(wiring.slot(port)))
    .map((port) => ({
      code: "unread_lora_tag",
      ...port,
      message: `${nameNode(port.node, wiring.node(port.node))} has <lora:…> tags that no node reads. To load them, give them in loras.`,
    }));
}
