// The editing engine: a document and a list of operations in, an edited copy out. All are applied, or none.
import { Refusal } from "../../base/errors.ts";
import type { Catalogue } from "../catalogue.ts";
import type { Document } from "../document.ts";
import { addedClasses } from "../parameters/index.ts";
import { add, placeAdded } from "./add.ts";
import type { EditChange } from "./changes.ts";
import { connect, disconnect } from "./connect.ts";
import { duplicate } from "./duplicate.ts";
import { align, arrange, move } from "./geometry.ts";
import { groupNodes, ungroup } from "./groups.ts";
import { insert } from "./insert.ts";
import { FIELDS, type Operation, type OperationName } from "./operations.ts";
import { remove } from "./remove.ts";
import { hasSelection } from "./select.ts";
import { EditSession, type Parts } from "./session.ts";
import { set } from "./set.ts";
import { promote } from "./subgraph-ports.ts";
import { unwrapSubgraph } from "./unwrap.ts";
import { wrapNodes } from "./wrap.ts";

export type { Operation };

function undo(): never {
  throw new Refusal(
    "invalid_argument",
    "It takes back a whole earlier call, so it cannot be mixed with other operations.",
  );
}

const HANDLERS: Record<OperationName, (session: EditSession, operation: Operation) => void | Promise<void>> = {
  ...{ set, add, duplicate, insert, remove, connect, disconnect },
  ...{ move, group: groupNodes, ungroup, arrange, align },
  ...{ pack: wrapNodes, unpack: unwrapSubgraph, promote, undo },
};

function checkFields({ op, ...fields }: Operation): void {
  const known: readonly string[] = FIELDS[op];
  const stray = Object.entries(fields).flatMap(([key, value]) =>
    value === undefined || known.includes(key) ? [] : key,
  );
  if (stray.length)
    throw new Refusal(
      "invalid_argument",
      `${op} does not take ${stray.join(", ")}. It takes ${known.join(", ") || "nothing"}.`,
    );
}

/** The classes that these operations may add, which the catalogue should hold too. */
export function classesFor(operations: Operation[]): string[] {
  return operations.flatMap(
    (own) => own.node_class ?? (own.op === "set" && !hasSelection(own) ? addedClasses(own.values ?? {}) : []),
  );
}

/** Never changes `document`. */
export async function applyOperations(
  document: Document,
  catalogue: Catalogue,
  operations: Operation[],
  parts?: Parts,
): Promise<{ document: Document; changes: EditChange[] }> {
  const session = new EditSession(document, catalogue, parts);
  for (const [index, operation] of operations.entries()) {
    try {
      checkFields(operation);
      await HANDLERS[operation.op](session, operation);
      session.commit();
    } catch (error) {
      const which = operations.length > 1 ? ` Operation ${index + 1} (${operation.op}):` : "";
      if (error instanceof Refusal) error.message = `Nothing was changed.${which} ${error.message}`;
      throw error;
    }
  }
  placeAdded(session);
  session.view.measure(session.view.document);
  return { document: session.view.document, changes: session.changes };
}
