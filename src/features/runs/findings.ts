// What ComfyUI passes over with no more than a line in its log, such as a LoRA that does not fit.
import { stripVTControlCharacters } from "node:util";
import { clip, listSome } from "../../base/text.ts";
import type { LogLine } from "../../services/comfy/log.ts";
import type { Finding, Run } from "../../services/store/run.ts";
import type { Prompt, PromptNode } from "../../workflow/prompt.ts";
import { upstreamOf } from "../../workflow/validate/graph.ts";

interface Kind {
  line?: RegExp;
  /** `skipped`: something asked for did not apply. `partly`: it may be a harmless part. `note`: only worth knowing. */
  weight: "skipped" | "partly" | "note";
  /** The nodes that can cause it have this in their class or inputs. They need not be the one that was running. */
  cause?: RegExp;
}

const LORA = /\blora|lora(_|\b|loader)/i;

const FINDINGS = {
  lora_misfit: {
    line: /^(ERROR (lora|lokr|loha|glora|oft|boft) |WARNING SHAPE MISMATCH |Calculate Weight Failed)/,
    weight: "skipped",
    cause: LORA,
  },
  lora_keys: { line: /^(lora key not loaded:|NOT LOADED\b)/, weight: "partly", cause: LORA },
  lora_missing: {
    line: /^LORA NOT FOUND|\blora\b.{0,300}not found\W+skipping|Failed to (load|resolve) lora\b.*skipping/i,
    weight: "skipped",
    cause: LORA,
  },
  embedding: {
    line: /embedding:.* does not exist, ignoring|embedding will be ignored|error loading embedding/,
    weight: "skipped",
    cause: /embedding:/,
  },
  controlnet: {
    line: /no VAE provided to the controlnet|Loaded a diff controlnet without a model/,
    weight: "skipped",
    cause: /control_?net/i,
  },
  nan: {
    line: /invalid value encountered in cast|\bNaNs? (values? )?(detected|found|encountered)|contains NaN/,
    weight: "skipped",
  },
  weights: { line: /^(unet missing:|Missing VAE keys|missing controlnet keys:)/, weight: "note", cause: /Loader/ },
  tiled: { line: /Ran out of memory when regular VAE/, weight: "note" },
  branch: { weight: "partly" },
} satisfies Record<string, Kind>;

export type FindingCode = keyof typeof FINDINGS;

const KINDS: Record<string, Kind | undefined> = FINDINGS;

const wordsOf = ({ class_type, inputs }: PromptNode): string =>
  [class_type, ...Object.entries(inputs).flat()].join(" ");

/** The node that was running if it can be the cause; else the possible causes that feed it. */
function causesOf({ cause }: Kind, prompt: Prompt, running: string | undefined): string[] {
  const known = running && Object.hasOwn(prompt, running) ? running : undefined;
  const candidates = known ? [...upstreamOf(prompt, [known])] : Object.keys(prompt);
  const likely = candidates.filter((id) => cause?.test(wordsOf(prompt[id] as PromptNode)));
  if (known && (likely.length === 0 || likely.includes(known))) return [known];
  return likely.length > 0 ? likely : candidates;
}

export function findingsIn(log: LogLine[], prompt: Prompt): Finding[] {
  const found = new Map<string, Finding>();
  for (const { text, node } of log) {
    const line = stripVTControlCharacters(text)
      .replace(/^\[[A-Z]+\] /, "")
      .trim();
    const [code, kind] = Object.entries<Kind>(FINDINGS).find(([, kind]) => kind.line?.test(line)) ?? [];
    if (!code || !kind) continue;
    const said = line.split("\n").find((part) => kind.line?.test(part)) ?? line;
    const finding = found.get(`${code} ${node}`) ?? {
      code,
      nodes: causesOf(kind, prompt, node),
      line: clip(said, 300),
      count: 0,
    };
    found.set(`${code} ${node}`, { ...finding, count: finding.count + 1 });
  }
  return [...found.values()];
}

/** The server tells of these only in its answer to the request that queued the job. */
export function skippedOutputs(reasons: string[]): Finding {
  return { code: "branch", nodes: [], line: listSome(reasons, 8, "\n"), count: reasons.length };
}

/** The findings that keep a run from being plainly done. */
export function shortfallsOf({ outcome }: Run): Finding[] {
  return (outcome.findings ?? []).filter(({ code }) => KINDS[code]?.weight !== "note");
}

export const mayBeHarmless = ({ code }: Finding): boolean => KINDS[code]?.weight === "partly";
