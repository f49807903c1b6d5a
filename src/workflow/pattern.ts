// Regular expressions that a workflow's author typed into a node.
import { Refusal } from "../base/errors.ts";
import { quote } from "../base/text.ts";

/** Undefined for one that does not compile. `owner` names the node pack, for the refusal of one that could hang us. */
export function authorsPattern(owner: string, pattern: string, flags = ""): ((text: string) => boolean) | undefined {
  if (/[+*}|][^()]*\)[+*{]/.test(pattern)) {
    throw new Refusal(
      "limit_exceeded",
      `The ${owner} pattern ${quote(pattern)} could take hours to match. Take out its repeated group.`,
    );
  }
  try {
    const regex = new RegExp(pattern, flags);
    return (text) => regex.test(String(text).slice(0, 100));
  } catch {
    return undefined;
  }
}
