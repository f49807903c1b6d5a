import { expect } from "bun:test";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describePython, localInstall } from "../support/install.ts";
import { testUnlessWindows } from "../support/needs.ts";

describePython("an installer that cannot start", () => {
  testUnlessWindows("scripts")("is named as the cause, not the requirements", async () => {
    const { call, python } = await localInstall({ wheels: [{ name: "tiny", version: "1.0" }] });
    writeFileSync(join(dirname(python), "uv"), "#!/bin/sh\necho 'pyenv: uv: not found' >&2\nexit 127\n", {
      mode: 0o755,
    });
    const { text, data } = await call("environment", { packages: ["tiny"] });
    expect([data.code, text]).toEqual(["unavailable", expect.stringMatching(/uv cannot start.*pyenv: uv: not found/s)]);
  });
});
