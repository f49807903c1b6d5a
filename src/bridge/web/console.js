// The browser's console, which is the only place where a broken extension says anything.
import { api } from "./editor.js";

const KEPT = 500;
const LONGEST = 2000;
const entries = [];

function describe(value) {
  if (value instanceof Error) return `${value} ${value.stack?.match(/https?:\/\/\S+:\d+/)?.[0] ?? ""}`;
  if (typeof value !== "object" || value === null) return String(value);
  // One level only: what is logged can be a whole graph, or refer to itself.
  const inside = (item) => (item instanceof Error || typeof item !== "object" ? describe(item) : "…");
  return `{${Object.entries(value)
    .slice(0, 8)
    .map(([key, item]) => `${key}: ${inside(item)}`)
    .join(", ")}}`;
}

function record(level, values) {
  // Each %c takes the next value for a style.
  const [first, ...rest] = values;
  const parts = typeof first === "string" ? first.split("%c") : [first];
  const text = [...parts, ...rest.slice(parts.length - 1)].map(describe).join(" ");
  if (entries.push(`[${level}] ${text.trim().slice(0, LONGEST)}`) > KEPT) entries.shift();
}

for (const [method, level] of Object.entries({ error: "error", warn: "warning", info: "info", log: "info" })) {
  const original = console[method];
  console[method] = (...values) => {
    original.apply(console, values);
    try {
      record(level, values);
    } catch {
      // A value whose getters throw must not break whoever logged it.
    }
  };
}
addEventListener("error", (event) => record("error", [event.error ?? event.message]));
addEventListener("unhandledrejection", (event) => record("error", ["Unhandled rejection:", event.reason]));

/** Extensions load alongside this one, so their failures can come too early. A second import repeats the error. */
async function importErrors() {
  const paths = (await api.getExtensions()).filter((path) => !path.includes("extensions/core"));
  const attempts = paths.map((path) =>
    import(api.fileURL(path)).then(
      () => [],
      (error) => [`[error] ${path} failed to import: ${error}`],
    ),
  );
  return (await Promise.all(attempts)).flat();
}

export async function readConsole() {
  const failures = await importErrors();
  return { lines: [...entries, ...failures] };
}
