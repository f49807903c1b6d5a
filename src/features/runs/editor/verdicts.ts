// Spares a job the editor where an earlier answer covers it: one about the same workflow, or about each of its nodes.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../../base/json.ts";
import { keyFrom, Memory } from "../../../services/editor/memory.ts";
import type { Unanswered } from "../../../services/editor/question.ts";
import type { ServedScripts } from "../../../services/editor/scripts.ts";
import type { GraphNode } from "../../../workflow/document.ts";
import { nodeAt } from "../../../workflow/instances.ts";
import { linkedNodes } from "../../../workflow/validate/graph.ts";
import { type Answer, askEditor, type FoldersByType, foldersIn, type Verdict } from "./ask.ts";
import { type Asker, bypassedTypes } from "./index.ts";
import { isEmpty } from "./patch.ts";
import { isSeed, placeOf, type Subject } from "./subject.ts";

/** For a workflow, under its scripts' versions. */
interface WorkflowRecord {
  watched: string[];
}

/** Any pack can break a load, so this lasts only a while, and only as long as the server's scripts do. */
interface FailureRecord {
  failure: Unanswered;
  until: number;
}

/** For one set of a workflow's watched values. Without `seeds`, it holds whatever the seeds are. */
interface VerdictRecord {
  verdict: Verdict;
  seeds?: string;
}

/** For a node that is saved in one way: the editor sent what we did, while its watched inputs held these values. */
interface AgreementRecord {
  watched: string[];
  values: string[];
}

const AGREEMENT: Verdict = {
  patch: { added: {}, removed: [], inputs: [] },
  attached: {},
  followed: [],
  resaved: [],
  unsure: [],
  absent: [],
};
const FAILURE_LIFE_MS = 600_000;
const MAX_AGREED_VALUES = 20;

export class Verdicts {
  private readonly memory: Memory;

  constructor(
    private readonly subject: Subject,
    private readonly foldersByType: FoldersByType,
    private readonly scripts: ServedScripts,
    private readonly asker: Asker,
  ) {
    this.memory = new Memory(asker);
  }

  async get(): Promise<Verdict | Unanswered> {
    const { subject, foldersByType, scripts, memory, asker } = this;
    const key = keyFrom(scripts.frontend, await scripts.versionsOf(foldersIn(foldersByType)), subject.key);
    const record = await memory.get<WorkflowRecord>(key);
    if (record) {
      const { valuesKey, seeds } = this.keysOf(key, record.watched);
      const known = await memory.get<VerdictRecord>(valuesKey);
      if (known && (known.seeds ?? seeds) === seeds) return known.verdict;
    } else if (await this.allAgree()) return AGREEMENT;

    // Where other values of this workflow were answered, the fault may lie with these.
    const failureKey = keyFrom(key, scripts.generation, record && this.keysOf(key, record.watched).valuesKey);
    const failed = await memory.get<FailureRecord>(failureKey);
    if (failed && Date.now() < failed.until) return failed.failure;

    asker.progress?.({ message: "Checking the workflow in ComfyUI's editor" });
    const answer = await askEditor(subject, foldersByType, scripts, asker);
    if ("reason" in answer) {
      const failure: FailureRecord = { failure: answer, until: Date.now() + FAILURE_LIFE_MS };
      if (answer.isLasting) await memory.set(failureKey, failure);
      return answer;
    }
    await this.keep(key, answer, record?.watched ?? []);
    return answer.verdict;
  }

  private keysOf(key: string, watched: string[]): { valuesKey: string; seeds: string } {
    const places = new Set(watched);
    const values = this.subject.values.filter((entry) => places.has(placeOf(entry)));
    const { seeds, others } = Object.groupBy(values, (entry) => (isSeed(entry) ? "seeds" : "others"));
    const typed = this.subject.changed.filter((entry) => !isSeed(entry) && places.has(placeOf(entry))).map(placeOf);
    return { valuesKey: keyFrom(key, watched, others, typed), seeds: keyFrom(seeds) };
  }

  private async keep(key: string, { verdict, isFleeting, ...answer }: Answer, earlier: string[]): Promise<void> {
    const { memory } = this;
    const watched = [...new Set([...earlier, ...answer.watched])].sort();
    await memory.set(key, { watched } satisfies WorkflowRecord);
    if (isFleeting) return;
    const { valuesKey, seeds } = this.keysOf(key, watched);
    // One seed is like another. Scripts read them to show them, and the same answer for two shows that this is all.
    const previous = await memory.get<VerdictRecord>(valuesKey);
    const isForAnySeed = isEmpty(verdict.patch) || isDeepStrictEqual(previous?.verdict, verdict);
    await memory.set(valuesKey, { verdict, ...(!isForAnySeed && { seeds }) } satisfies VerdictRecord);
    if (isEmpty(verdict.patch)) await this.keepAgreements(new Set(watched));
  }

  private async keepAgreements(watched: Set<string>): Promise<void> {
    const nodes = await this.touchedNodes();
    const values = this.subject.values.filter((entry) => watched.has(placeOf(entry)));
    // A script that reads other nodes may do otherwise among others.
    if (!nodes || values.some(({ node }) => !nodes.has(node))) return;
    const records = new Map<string, AgreementRecord>();
    for (const [id, key] of nodes) {
      const names = values.filter(({ node }) => node === id).map(({ input }) => input);
      const known = records.get(key) ?? (await this.memory.get<AgreementRecord>(key));
      const all = [...new Set([...(known?.watched ?? []), ...names])].sort();
      const seen = new Set([...(known?.values ?? []), this.valuesOf(id, all)]);
      records.set(key, { watched: all, values: [...seen].slice(-MAX_AGREED_VALUES) });
    }
    await Promise.all(Array.from(records, ([key, record]) => this.memory.set(key, record)));
  }

  private async allAgree(): Promise<boolean> {
    const nodes = await this.touchedNodes();
    const typed = new Set(this.subject.changed.filter((entry) => !isSeed(entry)).map(placeOf));
    for (const [node, key] of nodes ?? []) {
      const known = await this.memory.get<AgreementRecord>(key);
      if (!known?.values.includes(this.valuesOf(node, known.watched))) return false;
      if (known.watched.some((input) => typed.has(placeOf({ node, input })))) return false;
    }
    return Boolean(nodes) && this.subject.doubts.length === 0;
  }

  private valuesOf(node: string, inputs: string[]): string {
    const held = this.subject.job.prompt[node]?.inputs ?? {};
    return keyFrom(inputs.map((input) => (isSeed({ node, input, value: held[input] }) ? input : [input, held[input]])));
  }

  /**
   * By prompt id, the key of each touched node's agreement. Undefined if the workflow must be judged as a whole:
   * a node that is wired to nothing, or bypassed, is there for what it does to others.
   */
  private async touchedNodes(): Promise<Map<string, string> | undefined> {
    const { subject, foldersByType, scripts } = this;
    const { prompt, document } = subject.job;
    if (subject.saved.isAsSent || subject.direct.length + subject.job.missingTypes.length > 0) return undefined;
    if (bypassedTypes(document).some((type) => foldersByType.has(type))) return undefined;
    const sources = new Set(Object.values(prompt).flatMap(linkedNodes));
    const keys = new Map<string, string>();
    for (const [id, node] of Object.entries(prompt)) {
      const folders = foldersByType.get(node.class_type);
      if (!folders) continue;
      const definition = subject.saved.catalogue.get(node.class_type);
      if (!sources.has(id) && !(definition?.output_node && linkedNodes(node).length > 0)) return undefined;
      const layout = [layoutOf(nodeAt(subject.view, subject.pathOf(id)).node), Object.keys(node.inputs)];
      keys.set(id, keyFrom(scripts.frontend, await scripts.versionsOf(folders), layout));
    }
    return keys;
  }
}

const kindOf = (value: unknown): string => (typeof value === "bigint" ? "number" : typeof value);

/** How a node is saved, apart from its values. Scripts keep their own state in `properties`, so those count whole. */
function layoutOf({ type, properties, inputs, outputs, widgets_values: values }: GraphNode): unknown[] {
  const kinds = Object.entries(values ?? {}).map(([name, value]) => [
    name,
    isObject(value) ? Object.keys(value) : kindOf(value),
  ]);
  return [type, properties, kinds, inputs?.map((slot) => slot?.name), outputs?.map((slot) => slot?.name)];
}
