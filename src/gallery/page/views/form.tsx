// The workflow's main values, to change and run again. Only what was changed is sent.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Field } from "../../../features/gallery/facts.ts";
import { useLoaded } from "../hooks.ts";
import { Button } from "../parts/button.tsx";
import { Loading, Notice } from "../parts/notice.tsx";
import { RunButton } from "../parts/run-button.tsx";
import { ask } from "../server.ts";
import { nameOf } from "./details.tsx";

/** A number goes as it was typed unless a double holds it, so that the server can judge "random" or a 64-bit seed. */
function overrideOf({ type }: Field, text: string): unknown {
  if (type === "switch") return text === "true";
  return type === "number" && String(Number(text)) === text.trim() ? Number(text) : text;
}

function Control({ field, value, set }: { field: Field; value: string; set(value: string): void }): VNode {
  const { key: id, type, options } = field;
  const shared = {
    id,
    value,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => set(currentTarget.value),
  };
  if (type === "switch")
    return (
      <input
        id={id}
        type="checkbox"
        checked={value === "true"}
        onInput={({ currentTarget }) => set(`${currentTarget.checked}`)}
      />
    );
  if (type === "number") return <input {...shared} type="text" inputMode="decimal" />;
  if (type === "text") return <textarea {...shared} rows={/prompt/.test(id) ? 3 : 1} />;
  return (
    <select {...shared}>
      {options?.map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </select>
  );
}

export function Form({ id, leave }: { id: string; leave(): void }): VNode {
  const { value: fields, error } = useLoaded(id, async () => (await ask("fields", { id })).fields);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>("textarea, input, select")?.focus(), [fields]);
  if (error) {
    return (
      <Notice icon="failed" title="Its values could not be read">
        {error}
      </Notice>
    );
  }
  if (!fields) return <Loading />;
  const typedFor = ({ key, value }: Field): string => typed[key] ?? value;
  const changed = fields.filter((field) => typedFor(field) !== field.value);
  const overrides = Object.fromEntries(changed.map((field) => [field.key, overrideOf(field, typedFor(field))]));
  const isWide = ({ type, value, options = [value] }: Field): boolean =>
    type === "text" || options.some((option) => /\.\w{3,}$/.test(option) && type === "choice");
  return (
    <div class="form" ref={form}>
      {fields.map((field) => (
        <div key={field.key} class={`field${isWide(field) ? " wide" : ""}${changed.includes(field) ? " changed" : ""}`}>
          <label for={field.key}>{nameOf(field.label)}</label>
          <Control field={field} value={typedFor(field)} set={(value) => setTyped({ ...typed, [field.key]: value })} />
        </div>
      ))}
      <div class="actions wide">
        <RunButton icon="video" request={() => ({ workflow_ref: `run:${id}`, overrides })}>
          Run
        </RunButton>
        <Button onClick={leave}>Cancel</Button>
      </div>
    </div>
  );
}
