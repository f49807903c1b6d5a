// What the start of a model file says of the rest, in any format.
import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { formatBytes } from "../../base/text.ts";

export interface Tensor {
  /** As the format spells it: `F16`, `F8_E4M3`, `Q4_K`. */
  type: string;
  /** In torch's order: a linear layer is `[out, in]`. */
  shape: number[];
}

export interface Header {
  tensors: Map<string, Tensor>;
  metadata: Record<string, string>;
}

export const damaged = (fault: string): Refusal => new Refusal("invalid_file", fault);

export function headerTooLarge(): Refusal {
  return new Refusal(
    "limit_exceeded",
    `its header is larger than the limit of ${formatBytes(LIMITS.modelHeaderBytes)}`,
  );
}
