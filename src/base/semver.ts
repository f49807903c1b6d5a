import coerce from "semver/functions/coerce.js";
import compare from "semver/functions/compare.js";

/** Negative if `a` is the older. It takes `v1.2` too, and a text with no number in it is the oldest. */
export function compareVersions(a: string, b: string): number {
  const read = (text: string): string => coerce(text, { includePrerelease: true, loose: true })?.version ?? "0.0.0-0";
  return compare(read(a), read(b));
}
