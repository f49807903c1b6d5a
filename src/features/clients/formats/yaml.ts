// YAML. The library's own writer re-indents the whole file, so it only finds the place and renders the new lines.
import { isCollection, isMap, isPair, isSeq, type Pair, type ParsedNode, parse, parseDocument, stringify } from "yaml";
import { lineEndOf } from "../../../base/text-file.ts";
import { cutLines, type Editor, endOfLine, nest, type Path, splice, startOfLine } from "./editor.ts";

type Member = Pair<ParsedNode, ParsedNode | null> | ParsedNode;

function nodeAt(text: string, path: Path): ParsedNode | undefined {
  return parseDocument(text).getIn(path, true) as ParsedNode | undefined;
}

function membersOf(node: ParsedNode | undefined): Member[] {
  return isCollection(node) ? (node.items as Member[]) : [];
}

function memberAt(text: string, path: Path): Member | undefined {
  const members = membersOf(nodeAt(text, path.slice(0, -1)));
  const key = path.at(-1);
  return typeof key === "number" ? members[key] : members.find((pair) => isPair(pair) && String(pair.key) === key);
}

const startOf = (member: Member): number => (isPair(member) ? member.key : member).range[0];
const isBlock = (node: unknown): boolean => isCollection(node) && !node.flow;

/** The end of the last value inside. A node's own range also covers the comments and blank lines after it. */
function endOf(text: string, member: Member): number {
  if (isPair(member)) return endOf(text, member.value ?? member.key);
  if (isBlock(member)) return endOf(text, membersOf(member).at(-1) as Member);
  return text.slice(0, member.range[1]).trimEnd().length;
}

function indentOf(text: string, offset: number): string {
  return " ".repeat(offset - startOfLine(text, offset));
}

function indentStep(text: string): number {
  return /^\w.*:[ \t]*\r?\n( +)\w/m.exec(text)?.[1]?.length ?? 2;
}

/** New lines, each after a line break. Quoting follows YAML 1.1 too, which Python clients read. */
function lines(text: string, value: unknown, indent: string): string {
  const block = stringify(value, { indent: indentStep(text), lineWidth: 0, blockQuote: false, compat: "yaml-1.1" });
  return `\n${block.trimEnd()}`.replaceAll("\n", lineEndOf(text) + indent);
}

/** Puts `written` after the pair's key, in place of its colon and value. */
function rewrite(text: string, pair: Member, written: string): string {
  if (!isPair(pair)) throw new SyntaxError("A list holds something other than maps");
  return splice(text, pair.key.range[1], endOf(text, pair), written);
}

function set(text: string, path: Path, value: unknown): string {
  const old = memberAt(text, path);
  const parentPath = path.slice(0, -1);
  const parent = nodeAt(text, parentPath);
  const added = nest(path.slice(-1), value);
  const insert = (at: number, content: string): string => splice(text, at, at, content);

  if (old) {
    const wasEmpty = isPair(old) && !isBlock(old.value) && membersOf(old.value ?? undefined).length === 0;
    if (!wasEmpty || typeof value !== "object" || !isBlock(parent)) {
      return rewrite(text, old, `: ${JSON.stringify(value)}`);
    }
    const bare = rewrite(text, old, ":");
    const at = endOfLine(bare, startOf(old));
    return splice(bare, at, at, lines(text, value, indentOf(text, startOf(old)) + " ".repeat(indentStep(text))));
  }
  if (!isCollection(parent)) {
    const at = text.replace(/\r?\n$/, "").length;
    return text ? insert(at, lines(text, added, "")) : `${lines(text, added, "").trimStart()}\n`;
  }
  if (!parent.flow) {
    // A map's own range may begin at its anchor, and a list's first item after its dash.
    const first = isMap(parent) ? startOf(parent.items[0] as Member) : parent.range[0];
    return insert(endOfLine(text, endOf(text, parent)), lines(text, added, indentOf(text, first)));
  }
  const last = membersOf(parent).at(-1);
  if (!last && parentPath.length > 0) return set(text, parentPath, added);
  const inline = JSON.stringify(added).slice(1, -1);
  return last ? insert(endOf(text, last), `, ${inline}`) : insert(parent.range[0] + 1, inline);
}

function remove(text: string, path: Path): string {
  const parentPath = path.slice(0, -1);
  const parent = nodeAt(text, parentPath);
  const member = memberAt(text, path) as Member;
  const [start, end] = [startOf(member), endOf(text, member)];
  if (!isBlock(parent)) {
    const [head, tail] = [text.slice(0, start), text.slice(end)];
    return /^\s*,/.test(tail) ? head + tail.replace(/^\s*, ?/, "") : head.replace(/, ?$/, "") + tail;
  }
  const rest = cutLines(text, start, end);
  if (membersOf(parent).length > 1) return rest;
  // A bare key would be null, which not every client takes for an empty map.
  return rewrite(rest, memberAt(rest, parentPath) as Member, isSeq(parent) ? ": []" : ": {}");
}

function read(text: string): unknown {
  // The clients take a lone CR for a line break, and the library does not.
  if (/\r(?!\n)/.test(text)) throw new SyntaxError("A line ends in CR without LF");
  return parse(text, { logLevel: "error" }) ?? {};
}

export const yaml: Editor = { parse: read, set, remove };
