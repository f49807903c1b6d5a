import { formatBytes } from "../../../base/text.ts";
import type { Fetched } from "./fetch.ts";

const SAME: Record<Fetched["checked"], string> = {
  sha256: "same SHA-256",
  format: "same format",
  size: "same size",
  name: "same name",
};

/** How far a model that is now in place was checked. */
export function describeCheck({ state, checked, size = 0, resumedAt }: Fetched): string {
  if (state === "present") return SAME[checked];
  if (checked === "size" || checked === "name") return "by ComfyUI-Manager, so its hash is not checked";
  const check = checked === "sha256" ? "SHA-256 verified" : "no hash is published, format checked";
  return `${formatBytes(size)}, ${check}${resumedAt ? `, resumed at ${formatBytes(resumedAt)}` : ""}`;
}
