import { expect } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeInstallers, pathOfUv } from "./install.ts";
import { testUnlessWindows } from "./needs.ts";
import { scratch } from "./scratch.ts";

describeInstallers("a version manager's shim for uv", () => {
  function shim(line) {
    const path = join(scratch(), "uv");
    writeFileSync(path, `#!/usr/bin/env sh\n${line}\n`, { mode: 0o755 });
    return path;
  }
  const startsInBarePath = (program) => Bun.spawnSync([program, "--version"], { env: { PATH: scratch() } }).success;

  testUnlessWindows("scripts")("leads to a program that starts in a bare PATH", () => {
    const path = shim('exec uv "$@"');
    expect([startsInBarePath(path), startsInBarePath(pathOfUv(path))]).toEqual([false, true]);
  });

  testUnlessWindows("scripts")("that has no uv behind it counts as no uv", () => {
    expect(pathOfUv(shim("exit 127"))).toBeUndefined();
  });
});
