// The nodes that an operation is about: `node`, `nodes`, or those in a `group`.
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import type { GraphNode, Group } from "../document.ts";
import { encloses, frameBox, frameHolds } from "../layout/boxes.ts";
import type { Board } from "./board.ts";
import { describeNode, type Editor } from "./editor.ts";
import { allScopes } from "./names.ts";
import type { Operation } from "./operations.ts";

export interface Selection {
  board: Board;
  nodes: GraphNode[];
  /** The frames that go along: the one named and those within it, or those whose nodes are all selected. */
  frames: Group[];
}

/** Frames that share a title are told apart by a number, as in `Sampling#2`. */
export function findFrame(editor: Editor, name: string): { board: Board; frame: Group } {
  const all = allScopes(editor.view).flatMap((scope) =>
    (scope.graph.groups ?? []).map(({ title }, index) => ({ title: String(title), index, path: scope.path })),
  );
  const byTitle = Map.groupBy(all, ({ title }) => title.trim().toLowerCase());
  const [, title = name, number] = byTitle.has(name.trim().toLowerCase()) ? [] : (/^(.*)#(\d+)$/s.exec(name) ?? []);
  const found = byTitle.get(title.trim().toLowerCase()) ?? [];
  if (found.length > 1 && !number) {
    const choices = found.map(
      ({ path }, at) => quote(`${title}#${at + 1}`) + (path.length ? ` in ${path.join(":")}` : ""),
    );
    throw new Refusal("ambiguous", `Several groups have that title. Name one: ${listSome(choices)}.`);
  }
  const chosen = found[Number(number ?? 1) - 1];
  if (!chosen) {
    throw new Refusal(
      "not_found",
      `There is no group ${quote(name)}. Groups: ${listSome(all.map((own) => quote(own.title, 40))) || "none"}.`,
    );
  }
  const board = editor.board(chosen.path);
  return { board, frame: board.graph.groups?.[chosen.index] as Group };
}

export function nodesIn({ graph }: Board, frame: Group): GraphNode[] {
  return graph.nodes.filter((node) => frameHolds(frame, node));
}

export function hasSelection({ node, nodes, group }: Operation): boolean {
  return node !== undefined || nodes !== undefined || group !== undefined;
}

export function selectedPaths(editor: Editor, { node, nodes = [], group }: Operation): string[][] {
  const paths = [...(node === undefined ? [] : [node]), ...nodes].map((name) => editor.pathOf(name));
  if (group !== undefined) {
    const { board, frame } = findFrame(editor, group);
    paths.push(...nodesIn(board, frame).map(({ id }) => [...board.path, String(id)]));
  }
  if (paths.length === 0) throw new Refusal("invalid_argument", "It needs a node, nodes, or a group that holds some.");
  return [...new Map(paths.map((path) => [path.join(":"), path])).values()];
}

/** For an operation on the nodes of one graph. */
export function select(editor: Editor, operation: Operation): Selection {
  const placed = selectedPaths(editor, operation).map((path) => editor.at(path));
  const [{ board }] = placed as [(typeof placed)[number]];
  const stranger = placed.find((other) => other.board !== board);
  if (stranger)
    throw new Refusal(
      "invalid_argument",
      `${describeNode(editor.label(stranger))} is in another graph than the other nodes.`,
    );
  const nodes = new Set(placed.map(({ node }) => node));
  const named = operation.group === undefined ? undefined : frameBox(findFrame(editor, operation.group).frame);
  const frames = (board.graph.groups ?? []).filter((frame) => {
    if (named) return encloses(named, frameBox(frame));
    const members = nodesIn(board, frame);
    return nodes.size > 1 && members.length > 0 && members.every((node) => nodes.has(node));
  });
  return { board, nodes: [...nodes], frames };
}

export function idsOf({ board, nodes }: Omit<Selection, "frames">): string[] {
  return nodes.map((node) => board.idOf(node));
}
