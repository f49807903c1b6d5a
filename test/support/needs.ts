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

export const WINDOWS = process.platform === "win32";
/** Set by `.ci/wine`. */
export const WINE = Boolean(process.env.EASEL_WINE);

/** What `.ci/wine` cannot provide, by the word for it in a suite's needs. */
const NOT_UNDER_WINE = {
  Chromium: "CI has no source of a Chromium for Windows",
  Firefox: "CI has no source of a Firefox for Windows",
  git: "CI has no source of a git for Windows",
  Linux: "It relies on Linux's own namespaces or /proc",
};

/** `describeIf(Bun.which("chromium"), "Chromium")("the canvas", () => …)` */
export function describeIf(available, what, { optionalInCi = false } = {}) {
  return (name, body) => {
    if (available || QUICK) return describeSlow(name, body);
    const excuse = WINE && NOT_UNDER_WINE[what.split(/\W+/).find((word) => word in NOT_UNDER_WINE)];
    if (process.env.CI && !optionalInCi && !excuse) throw new Error(`"${name}" needs ${what}, and CI skips nothing.`);
    console.warn(`Skipped "${name}": it needs ${what}.${excuse ? ` ${excuse}.` : ""}`);
  };
}

export const describeShared = describeIf(existsSync(join(SHARED, "corpus")), "the shared corpus and recordings");

/** For what only Windows does. Elsewhere `.ci/wine` runs these. */
export const describeWindows = describeIf(WINDOWS, "Windows, or .ci/wine", { optionalInCi: true });

/** Stands in for `test` or `describe`, and says why nothing runs. */
function skipping(declare, why) {
  const announced = (skip) => (name, body) => {
    console.warn(`Skipped "${name}": ${why}.`);
    skip(name, body);
  };
  return Object.assign(announced(declare.skip), { each: (rows) => announced(declare.skip.each(rows)) });
}

/** What Wine 10 does otherwise than Windows. */
const WINE_GAPS = {
  symlinks: "Wine makes neither symbolic links nor junctions",
  terminal: "a program in Wine's pseudo console has no terminal, and its output is lost",
  folders: "Bun opens a nested folder by a \\Device\\HarddiskVolume path, which Wine cannot resolve",
  git: NOT_UNDER_WINE.git,
};

/** `testUnlessWine("symlinks")("a link survives", () => …)` */
export const testUnlessWine = (gap) => (WINE ? skipping(test, WINE_GAPS[gap]) : test);
export const describeUnlessWine = (gap) => (WINE ? skipping(describe, WINE_GAPS[gap]) : describe);

/** Under Wine, Bun warns of each package that it imports from source, to no effect. */
export const withoutWineWarnings = (stderr) =>
  WINE ? stderr.replace(/^Internal error: directory mismatch.*bug\.\r?\n/gm, "") : stderr;

/** For tests that are about Unix by their nature. */
const WINDOWS_GAPS = {
  modes: "Windows has no file modes",
  signals: "Windows cannot send Ctrl-C to one process",
  ulimit: "Windows has no limit on a process's file size, with which to imitate a full disk",
  scripts: "Windows does not run #! scripts",
  paths: "it is about how Unix takes a Windows path",
};

export const testUnlessWindows = (gap) => (WINDOWS ? skipping(test, WINDOWS_GAPS[gap]) : test);
export const describeUnlessWindows = (gap) => (WINDOWS ? skipping(describe, WINDOWS_GAPS[gap]) : describe);

export const REAL_URL = process.env.COMFYUI_TEST_URL;
export const describeReal = describeIf(REAL_URL, "a real ComfyUI in COMFYUI_TEST_URL", { optionalInCi: true });
