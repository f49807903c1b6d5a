// What `POST /prompt` checks, with ComfyUI's blind spots: each output is judged alone, and only declared inputs are read.
import { isObject } from "../../base/json.ts";
import type { Definition } from "../nodes/definition.ts";
import { exceptionOf, PythonError, repr } from "../python.ts";
import type { Server } from "../server.ts";
import { checkValue, type Problem, problem } from "./check-value.ts";
import { type Graph, type GraphNode, type Slot, slotsOf } from "./graph.ts";

export interface Verdict {
  /** Set when nothing can run. */
  error?: Problem;
  node_errors: Record<string, { errors: Problem[]; dependent_outputs: string[]; class_type: string }>;
  outputs: string[];
}

function typesMatch(received: unknown, wanted: unknown): boolean {
  const names = (type: unknown): string[] => (typeof type === "string" ? type.split(/\s*,\s*/) : ["COMBO"]);
  const [from, to] = [names(received), names(wanted)];
  return (
    [...from, ...to].some((name) => /^(\*|COMFY_MATCHTYPE_V3)$/.test(name)) || from.some((name) => to.includes(name))
  );
}

class Walk {
  readonly results = new Map<string, { valid: boolean; errors: Problem[] }>();
  readonly #path: string[] = [];
  readonly #server: Server;
  readonly #graph: Graph;

  constructor(server: Server, graph: Graph) {
    this.#server = server;
    this.#graph = graph;
  }

  /** Whether the node and all that feeds it are valid. An exception becomes the problem that `blame` makes of it. */
  visit(id: string, blame: (exception: ReturnType<typeof exceptionOf>) => Problem): boolean {
    // An older server runs out of stack, and refuses the prompt without blaming any node.
    if (this.#path.includes(id)) return this.#server.has.cycleCheck && this.#blameCycle(id);
    if (!this.results.has(id)) {
      const result = { valid: true, errors: [] as Problem[] };
      this.results.set(id, result);
      this.#path.push(id);
      try {
        const node = this.#graph[id] as GraphNode;
        if (!node.inputs) throw new PythonError("KeyError", "'inputs'");
        for (const slot of slotsOf(this.#definition(node).input, node.inputs)) {
          const outcome = this.#checkSlot(node, slot);
          if (outcome !== true) result.valid = false;
          if (typeof outcome === "object") result.errors.push(outcome);
        }
      } catch (error) {
        this.results.set(id, { valid: false, errors: [blame(exceptionOf(error))] });
      }
      this.#path.pop();
    }
    return this.results.get(id)?.valid === true;
  }

  #definition(node: GraphNode): Definition {
    return this.#server.nodes.get(node.class_type) as Definition;
  }

  #checkSlot(node: GraphNode, slot: Slot): Problem | boolean {
    const { name, spec } = slot;
    const value = node.inputs[name];
    if (value === undefined) {
      const details = name.slice(name.lastIndexOf(".") + 1);
      return (
        !slot.required || problem("required_input_missing", "Required input is missing", details, { input_name: name })
      );
    }
    if (!Array.isArray(value)) return checkValue(this.#server, node, slot) ?? true;

    const about = { input_name: name, input_config: [spec[0], spec[1] ?? {}] };
    if (value.length !== 2) {
      const message = "Bad linked input, must be a length-2 list of [node_id, slot_index]";
      return problem("bad_linked_input", message, name, { ...about, received_value: value });
    }
    const source = typeof value[0] === "string" && this.#graph[value[0]];
    if (!source) throw new PythonError("KeyError", repr(value[0]));
    const received = this.#definition(source).output[value[1]];
    if (!received) throw new PythonError("IndexError", "tuple index out of range");
    if (!typesMatch(received, spec[0])) {
      const details = `${name}, received_type(${received}) mismatch input_type(${spec[0]})`;
      const extra = { ...about, received_type: received, linked_node: value };
      return problem("return_type_mismatch", "Return type mismatch between linked nodes", details, extra);
    }
    return this.visit(value[0], (exception) =>
      problem(
        "exception_during_inner_validation",
        "Exception when validating inner node",
        exception.exception_message,
        {
          ...about,
          ...exception,
          linked_node: value,
        },
      ),
    );
  }

  #blameCycle(id: string): false {
    const cycle = this.#path.slice(this.#path.indexOf(id));
    const details = [...cycle, id].map((member) => `${member} (${this.#graph[member]?.class_type})`).join(" -> ");
    for (const node_id of cycle) {
      const error = problem("dependency_cycle", "Dependency cycle detected", details, { node_id, cycle_nodes: cycle });
      this.results.get(node_id)?.errors.push(error);
    }
    return false;
  }
}

function unknownClass(server: Server, node_id: string, node: GraphNode): Problem {
  const { class_type = null } = node;
  const node_title = node._meta?.title ?? class_type;
  const details = `Node ID '#${node_id}'`;
  if (!server.has.missingNodeType) {
    return problem("invalid_prompt", `Cannot execute because node ${class_type} does not exist.`, details);
  }
  const message = class_type
    ? `Node '${node_title}' not found. The custom node may not be installed.`
    : `Node '${node_title ?? `ID #${node_id}`}' has no class_type. The workflow may be corrupted or a custom node is missing.`;
  return problem("missing_node_type", message, details, { node_id, class_type, node_title });
}

export function validate(server: Server, graph: Graph, targets?: unknown[]): Verdict {
  const verdict: Verdict = { node_errors: {}, outputs: [] };
  const candidates: string[] = [];
  for (const [id, node] of Object.entries(graph)) {
    if (!isObject(node as unknown)) throw new PythonError("TypeError", "a node is not a dict");
    const definition = server.nodes.get(node.class_type);
    if (!definition) return { ...verdict, error: unknownClass(server, id, node) };
    if (definition.output_node && (!targets || targets.includes(id))) candidates.push(id);
  }
  if (!candidates.length) return { ...verdict, error: problem("prompt_no_outputs", "Prompt has no outputs") };

  const walk = new Walk(server, graph);
  for (const output of candidates) {
    const valid = walk.visit(output, ({ exception_message, ...rest }) =>
      problem("exception_during_validation", "Exception when validating node", exception_message, rest),
    );
    if (valid) verdict.outputs.push(output);
    for (const [id, { errors }] of valid ? [] : walk.results) {
      if (!errors.length) continue;
      verdict.node_errors[id] ??= { errors, dependent_outputs: [], class_type: graph[id]?.class_type as string };
      verdict.node_errors[id].dependent_outputs.push(output);
    }
  }
  if (verdict.outputs.length) return verdict;
  const own = candidates.flatMap((id) => walk.results.get(id)?.errors ?? []);
  const details = own.map((error) => `${error.message}: ${error.details}`).join("\n");
  return {
    ...verdict,
    error: problem("prompt_outputs_failed_validation", "Prompt outputs failed validation", details),
  };
}
