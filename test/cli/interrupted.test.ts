// A write that is cut short leaves the old file or the new one, never a part of either.

import { describe, expect, test } from "bun:test";
import { readdirSync, watch } from "node:fs";
import { dirname } from "node:path";
import { binary } from "../support/easel.ts";
import { scratchHome } from "../support/home.ts";
import { testUnlessWindows } from "../support/needs.ts";

const WRITES = [
  [".cursor/mcp.json", ["configure-clients", "--client", "cursor"], (size) => `{"a": "${"x".repeat(size - 9)}"}`],
  ["settings/settings.env", ["configure", "--max-spend", "2"], (size) => `#${"x".repeat(size - 2)}\n`],
];

describe.each(WRITES)("%s", (file, args, textOfSize) => {
  // A limit on file size fails a write part-way, as a full disk does. At 4,096 bytes the backup still fits.
  testUnlessWindows("ulimit").each([4096, 10_000])("of %d bytes survives a full disk", async (size) => {
    const limited = ["/bin/sh", "-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "sh", binary()];
    const home = scratchHome({ [file]: textOfSize(size) }, limited);
    const { code, output } = await home.run(args);
    expect([code > 0, home.read(file)]).toEqual([true, textOfSize(size)]);
    // The library behind the settings' lock turns the limit's signal into an exit. A full disk sends none.
    if (args[0] === "configure") return;
    expect(output).toMatch(/left alone.*EFBIG/);
    expect(readdirSync(dirname(home.path(file)))).toHaveLength(1);
  });

  test("survives a kill", async () => {
    const before = textOfSize(2_000_000);
    const home = scratchHome({ [file]: before }, [binary()]);
    await home.run(args);
    const after = home.read(file);
    home.write(file, before);

    const child = Bun.spawn([binary(), ...args], { env: home.env, stdout: "ignore" });
    const watcher = watch(dirname(home.path(file)), (_, name) => name.endsWith(".lock") || child.kill("SIGKILL"));
    await child.exited;
    watcher.close();
    expect([after !== before, [before, after].includes(home.read(file))]).toEqual([true, true]);
  });
});
