import { expect, test } from "bun:test";
import { globSync } from "node:fs";
import { join } from "node:path";
import { nodeFiles } from "../../src/bridge/files.ts";
import { describeIf } from "../support/needs.ts";
import { pathsIn, scratch } from "../support/scratch.ts";

const SOURCE = join(import.meta.dir, "../../src");
const NODE = join(SOURCE, "bridge");
const PYTHON = process.env.EASEL_PYTHON ?? Bun.which("python3");

const pythonFiles = () => globSync("**/*.py", { cwd: SOURCE }).map((path) => join(SOURCE, path));

function python(...args) {
  const env = { ...process.env, PYTHONDONTWRITEBYTECODE: "1", MYPYPATH: import.meta.dir };
  const { success, stdout, stderr } = Bun.spawnSync([PYTHON, ...args], { env, cwd: NODE });
  return success ? "" : `${stdout}${stderr} failed`;
}

test("the executable carries every file of the node", async () => {
  const onDisk = pathsIn(NODE).filter((name) => /\.(py|js)$/.test(name));
  expect([...(await nodeFiles()).keys()].sort()).toEqual(onDisk.sort());
});

describeIf(PYTHON && !python("-c", "import aiohttp, mypy, ruff"), "Python with aiohttp, mypy and ruff")(
  "the Python in the executable",
  () => {
    test("passes its tests", () => expect(python(join(import.meta.dir, "test_relay.py"))).toBe(""));
    test("reads model files", () => expect(python(join(import.meta.dir, "test_models.py"))).toBe(""));
    test("is clean under ruff", () => {
      expect(
        python("-m", "ruff", "check", "--no-cache", SOURCE) +
          python("-m", "ruff", "format", "--check", "--no-cache", ...pythonFiles()),
      ).toBe("");
    });
    test("is clean under strict mypy", () =>
      expect(python("-m", "mypy", "--strict", "--cache-dir", scratch(), ...pythonFiles())).toBe(""));
  },
);
