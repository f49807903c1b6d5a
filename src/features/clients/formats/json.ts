// JSON, with or without comments. The library's own `modify` reformats the neighbouring entry, so only its parser is used.
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode, stripComments } from "jsonc-parser";
import { lineEndOf } from "../../../base/text-file.ts";
import { type Editor, nest, type Path, splice, startOfLine } from "./editor.ts";

const endOf = (node: Node): number => node.offset + node.length;

/** Of two equal keys the last counts, as it does for the clients. */
function nodeAt(text: string, path: Path): Node | undefined {
  return path.reduce(
    (node, key) => node?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1],
    parseTree(text, [], { allowTrailingComma: true }),
  );
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(startOfLine(text, offset), offset))?.[0] ?? "";
}

function indentStep(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, undefined, indentStep(text)).replaceAll("\n", lineEndOf(text) + indent);
}

/** The offset of the comma that follows a member, if one does. */
function commaAfter(text: string, member: Node): number | undefined {
  const gap = /^(?:\s|\/\/[^\r\n]*[\r\n]|\/\*(?:(?!\*\/)[\s\S])*\*\/)*,/.exec(text.slice(endOf(member)));
  return gap ? endOf(member) + gap[0].length - 1 : undefined;
}

function append(text: string, object: Node, key: string, value: unknown): string {
  const close = endOf(object) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = object.children?.at(-1);
  const name = JSON.stringify(key);
  const onOneLine = !text.slice(object.offset, close).includes("\n");
  const outer = indentAt(text, object.offset);
  const indent = last ? indentAt(text, last.offset) : outer + indentStep(text);
  const newLine = lineEndOf(text);
  const member =
    last && onOneLine
      ? ` ${name}: ${JSON.stringify(value)}`
      : `${newLine}${indent}${name}: ${render(text, value, indent)}`;

  if (!last) return splice(text, at, at, onOneLine ? member + newLine + outer : member);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ",");
}

function set(text: string, path: Path, value: unknown): string {
  const old = nodeAt(text, path);
  if (old) return splice(text, old.offset, endOf(old), render(text, value, indentAt(text, old.offset)));
  const parent = nodeAt(text, path.slice(0, -1));
  if (parent) return append(text, parent, String(path.at(-1)), value);
  const newLine = lineEndOf(text);
  return text + (/[^\n]$/.test(text) ? newLine : "") + render(text, nest(path, value), "") + newLine;
}

function remove(text: string, path: Path): string {
  const member = nodeAt(text, path)?.parent as Node;
  const object = member.parent as Node;
  const members = object.children as Node[];
  const previous = members[members.indexOf(member) - 1];
  const own = commaAfter(text, member);
  const comma = own ?? (previous && commaAfter(text, previous));

  const head = text.slice(0, member.offset);
  const tail = (own === undefined ? text : splice(text, own, own + 1)).slice(endOf(member));
  if (head.trimEnd().length === object.offset + 1 && /^\s*}/.test(tail)) return head.trimEnd() + tail.trimStart();
  // The break before the member stays when the rest of its line could otherwise join a comment.
  const rest = head.replace(/^[ \t]*[\r\n]/.test(tail) ? /(\r?\n)?[ \t]*$/ : / ?$/, "") + tail;
  return own === undefined && comma !== undefined ? splice(rest, comma, comma + 1) : rest;
}

function parse(text: string, lenient: boolean): unknown {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: lenient, disallowComments: !lenient });
  const [first] = errors;
  if (!first) return getNodeValue(tree as Node);
  if (!(lenient ? stripComments(text) : text).trim()) return {};
  throw new SyntaxError(
    `${printParseErrorCode(first.error)} at line ${text.slice(0, first.offset).split("\n").length}`,
  );
}

export const json: Editor = { parse: (text) => parse(text, false), set, remove };
export const jsonc: Editor = { parse: (text) => parse(text, true), set, remove };
