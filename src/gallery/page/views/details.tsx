// What a result was made with.
import type { VNode } from "preact";
import type { MediaFile, Result, Values } from "../../../features/gallery/facts.ts";

const NAMES: Record<string, string> = { cfg: "CFG", sampler_name: "sampler", positive_prompt: "prompt" };

export const nameOf = (key: string): string => NAMES[key] ?? key.replaceAll("_", " ");

export function Details({ result, file }: { result: Result; file?: MediaFile }): VNode {
  const { prompt, seeds, models, loras, values, texts, error, warning, status, canRun, files, fileCount } = result;
  const made: Values = [
    ["seed", seeds.join(", ")],
    ["model", models.join("\n")],
    ["LoRA", loras.join("\n")],
  ];
  const more: Values = [...values, ["file", file?.path ?? file?.name ?? ""], ["id", result.id]];
  const list = (rows: Values): VNode => (
    <dl>
      {rows.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{nameOf(name)}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
  return (
    <div class="details">
      {error && file && (
        <p class="held refused" role="alert">
          {[error.where && `Failed at ${error.where}`, error.message].filter(Boolean).join(": ")}
        </p>
      )}
      {warning && <p class={status === "incomplete" ? "held refused" : "held"}>{warning}</p>}
      {fileCount > files.length && (
        <p class="muted">{`These are the first ${files.length} of its ${fileCount} files.`}</p>
      )}
      {prompt && <p class="prompt">{prompt}</p>}
      {!canRun && !result.progress && <p class="muted">Nothing tells how this was made.</p>}
      {texts.map((text) => (
        <pre key={text}>{text}</pre>
      ))}
      {list(made)}
      <details open={document.documentElement.dataset.mode !== "inline"}>
        <summary>Settings</summary>
        {list(more)}
      </details>
    </div>
  );
}
