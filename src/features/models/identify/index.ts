// From what was read of a file to what it is.
import { Refusal } from "../../../base/errors.ts";
import type { Header } from "../../../media/weights/header.ts";
import type { ModelFacts } from "../facts.ts";
import { familyCalled } from "../families.ts";
import { claimsOf } from "./claims.ts";
import { shapesOf } from "./shapes.ts";

export type Identity = Omit<ModelFacts, "folder" | "name">;

export interface Evidence {
  bytes?: number;
  /** Undefined for a format without one, such as a pickle. It refuses if the file is damaged. */
  header(): Header | undefined;
  sidecars: Record<string, string | undefined>;
}

export function identify({ bytes, header: readHeader, sidecars }: Evidence): Identity {
  let header: Header | undefined;
  let fault: string | undefined;
  try {
    header = readHeader();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    fault = error.message;
  }
  const claims = claimsOf(header?.metadata ?? {}, sidecars);
  const claimed = familyCalled(claims.base ?? "")?.name;
  const shapes = header ? shapesOf(header, claimed) : {};
  const isClaimed = !shapes.family && claimed && (shapes.fits?.includes(claimed) ?? true);
  return { bytes, ...shapes, ...claims, ...(isClaimed && { family: claimed, isFamilyClaimed: true }), fault };
}
