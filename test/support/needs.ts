// What a suite needs from outside the repository. Without it the suite is skipped by name; in CI that is a failure.
import { describe, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";

/** The folder of real workflows and recordings that is kept beside the repository. */
export const SHARED = process.env.EASEL_SHARED ?? join(import.meta.dir, "../../../shared");

/** Set by `bun run test:quick`, which leaves out every suite that is declared through this file. */
export const QUICK = Boolean(process.env.EASEL_QUICK);

/** For tests that need nothing from outside, but take seconds. */
export const describeSlow = QUICK ? () => {} : describe;

/** `describeIf(Bun.which("chromium"), "Chromium")("the canvas", () => …)` */
export function describeIf(available, what, { optionalInCi = false } = {}) {
  return (name, body) => {
    if (available || QUICK) return describeSlow(name, body);
    if (process.env.CI && !optionalInCi) throw new Error(`"${name}" needs ${what}, and CI skips nothing.`);
    console.warn(`Skipped "${name}": it needs ${what}.`);
  };
}

export const describeShared = describeIf(existsSync(join(SHARED, "corpus")), "the shared corpus and recordings");

export const WINDOWS = process.platform === "win32";

/** For what only Windows does. Elsewhere `.ci/wine` runs these. */
export const describeWindows = describeIf(WINDOWS, "Windows, or .ci/wine", { optionalInCi: true });

const skipping = (why) => (name, body) => test.skip(`${name} (${why})`, body);

/** What Wine 10 does otherwise than Windows. */
const WINE_GAPS = {
  symlinks: "Wine's CreateSymbolicLinkW reports success and makes nothing",
  git: "Wine brings no git, and .ci/wine installs none",
};

/** `testUnlessWine("symlinks")("a link survives", () => …)` */
export function testUnlessWine(gap) {
  return process.env.EASEL_WINE ? skipping(WINE_GAPS[gap]) : test;
}

/** What Windows itself lacks. */
const WINDOWS_GAPS = { modes: "Windows has no file modes", signals: "Windows cannot send Ctrl-C to one process" };

export function testUnlessWindows(gap) {
  return WINDOWS ? skipping(WINDOWS_GAPS[gap]) : test;
}

export const REAL_URL = process.env.COMFYUI_TEST_URL;
export const describeReal = describeIf(REAL_URL, "a real ComfyUI in COMFYUI_TEST_URL", { optionalInCi: true });
