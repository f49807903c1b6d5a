import { describe, expect, test } from "bun:test";
import { posix, win32 } from "node:path";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { Refusal } from "../../src/base/errors.ts";
import { pythonPlaces } from "../../src/features/install/locate.ts";
import { ARCHIVE_LIMITS, staysInside, unpack } from "../../src/features/install/node-pack/archive.ts";
import { whyLocked } from "../../src/features/install/plan.ts";
import { mainCommand, scriptCommand, windowsCommandLine } from "../../src/features/install/process/command.ts";
import { parsePs, treeIn } from "../../src/features/install/process/table.ts";
import { byName } from "../../src/features/install/python/inventory.ts";
import { parseRequirements } from "../../src/features/install/python/requirements.ts";
import { breaches } from "../../src/features/install/python/rules.ts";
import { isInside } from "../../src/services/workspace.ts";
import { listingOf } from "../../src/tools/listing.ts";
import { TOOLS } from "../../src/tools/registry.ts";
import { zipOf } from "../support/registry.ts";

const madeOf = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));

test("the five tools fit their share of the listing", async () => {
  const entries = TOOLS.filter(({ group }) => group === "install");
  const install = await Promise.all(entries.map(async ({ name, load }) => ({ ...(await load()), name })));
  expect(install).toHaveLength(5);
  expect(Buffer.byteLength(JSON.stringify(install.map(listingOf)))).toBeLessThanOrEqual(3200);
});

test.each([
  ...[
    "torch",
    "torchvision",
    "torchaudio",
    "xformers",
    "torchsde",
    "triton",
    "triton-windows",
    "nvidia-cudnn-cu12",
  ].map((name) => [{ name, version: "1.0" }, "2.0", 1]),
  [{ name: "flash-attn", version: "2.0+cu128" }, "2.0", 1],
  [{ name: "numpy", version: "1.0", source: "conda" }, "2.0", 1],
  [{ name: "numpy", version: "1.0" }, undefined, 1],
  [{ name: "numpy", version: "1.0", source: "conda", inherited: true }, "2.0", 0],
  [{ name: "torchmetrics", version: "1.0" }, "2.0", 0],
  [{ name: "nvidia-ml-py", version: "1.0" }, "2.0", 0],
])("moving %j to %s breaks %d rules, and adding it breaks none", (present, to, count) => {
  const { name, version } = present;
  expect(breaches([{ name, from: version, to }], byName([present]))).toHaveLength(count);
  expect(breaches([{ name, to: version }], byName([]))).toEqual([]);
});

describe("requirements", () => {
  test("are read as people write them", () => {
    const text = `\uFEFF# top\r\nnumpy >= 1.2 , <2\t# why\r\n\r\nA.b[x, y]==1.* ; python_version<"3.12"\nc (>=1)\nd==1 \\\n --hash=sha256:0`;
    expect(parseRequirements(text, "it")).toEqual({
      wanted: ["numpy >= 1.2 , <2", 'A.b[x, y]==1.* ; python_version<"3.12"', "c (>=1)", "d==1"],
      leftOut: [],
    });
  });

  test("that cannot be read are refused with the cause", () => {
    expect(() => parseRequirements("pip install numpy", "it")).toThrow('"pip install numpy" is not a requirement');
    expect(() => parseRequirements(Buffer.from("\uFEFFnumpy", "utf16le").toString(), "it")).toThrow("not UTF-8");
  });

  test("never pass on an option, an address, a file or a variable", async () => {
    const pieces = [
      "a",
      "a",
      " ",
      "==1",
      ";",
      " -i ",
      " --pre",
      "@",
      "http://x/",
      ".whl",
      "\\\n",
      "\n",
      "\r",
      "\f",
      "$",
      "#",
    ];
    await fc.assert(
      fc.property(madeOf(pieces), (text) => {
        try {
          for (const line of parseRequirements(text, "it").wanted)
            expect(line).not.toMatch(/(^| )-|[@/\\$\n\r\f]|^\w+\.whl$/);
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
        }
      }),
      { numRuns: 3000 },
    );
  });
});

describe("archives", () => {
  test("hold only paths that stay inside their folder on every system", async () => {
    await fc.assert(
      fc.property(madeOf(["a", "..", ".", "/", "\\", "C:", " "]), (path) => {
        if (!staysInside(path)) return;
        expect(isInside("/p", posix.resolve("/p", path), posix)).toBe(true);
        expect(isInside("D:\\p", win32.resolve("D:\\p", path), win32)).toBe(true);
      }),
      { numRuns: 1000 },
    );
    for (const name of ["/a", "..\\a", "C:/a", "a/.. /b"])
      expect(() => unpack(zipOf({ [name]: "" }), "it")).toThrow("leave");
    const files = { "./a/": "", "a\\b.py": "", ".tracking": "../x", ".git/config": "", ".gitignore": "" };
    expect([...unpack(zipOf(files), "it").keys()]).toEqual(["a/b.py", ".gitignore"]);
  });

  test("that claim too much are refused before they are inflated", () => {
    const zip = Buffer.from(zipSync({ a: new Uint8Array(1) }, { level: 0 }));
    zip.writeUInt32LE(ARCHIVE_LIMITS.unpackedBytes + 1, zip.indexOf("PK\x01\x02") + 24);
    expect(() => unpack(zip, "it")).toThrow("holds over 1 GB");
  });
});

describe("on Windows", () => {
  const root = "D:\\Мои файлы\\ComfyUI";
  const portable = "D:\\Мои файлы\\python_embeded\\python.exe";

  test("the portable build's, Desktop's and conda's interpreters are looked for", () => {
    const { own, nearby } = pythonPlaces(root, "C:\\conda\r\nC:\\conda\\envs\\comfyenv\r\n", "win32");
    expect(own.flat()).toContain(portable);
    expect(own.flat()).toContain(`${root}\\.venv\\Scripts\\python.exe`);
    expect(nearby.flat().filter((file) => file.startsWith("C:"))).toEqual([
      "C:\\conda\\envs\\comfyenv\\Scripts\\python.exe",
      "C:\\conda\\envs\\comfyenv\\python.exe",
    ]);
  });

  test("the portable build starts as its own launcher does, and only a batch file gets cmd.exe", () => {
    expect(mainCommand(`${root}\\main.py`, portable, "http://localhost:8190", [], "win32")).toMatchObject({
      argv: [
        portable,
        "-s",
        `${root}\\main.py`,
        "--port",
        "8190",
        "--windows-standalone-build",
        "--disable-auto-launch",
      ],
      cwd: root,
    });
    expect(scriptCommand("D:\\a & b\\run gpu.BAT", "win32")).toMatchObject({
      argv: [expect.stringMatching(/^\w:.*\\cmd\.exe$/), "/d", "/s", "/c", '"".\\run gpu.BAT""'],
      cwd: "D:\\a & b",
    });
    expect(scriptCommand("D:\\Comfy.exe", "win32").argv).toEqual(["D:\\Comfy.exe"]);
    expect(scriptCommand("D:\\run.PS1", "win32").argv.slice(-2)).toEqual(["-File", "D:\\run.PS1"]);
  });

  test("arguments are quoted as programs split them", () => {
    const argv = ["C:\\a b\\python.exe", "", "D:\\out put\\", 'say \\"hi"', "C:\\plain"];
    expect(windowsCommandLine({ argv })).toBe(
      String.raw`"C:\a b\python.exe" "" "D:\out put\\" "say \\\"hi\"" C:\plain`,
    );
  });

  test("a tree takes in its job's orphans, but not the browser that ComfyUI opened", () => {
    const table = [
      { pid: 11, parent: 10, started: "501", program: "python.exe" },
      { pid: 12, parent: 11, started: "502", program: "MSEdge.exe" },
      { pid: 13, parent: 10, started: "503", program: "python.exe" },
    ];
    expect(treeIn(table, [{ pid: 10, started: "500" }], [11, 12]).map(({ pid }) => pid)).toEqual([11]);
  });

  test("a tree leaves out an older process whose dead parent had the same id", () => {
    const rows = ["10 1 500", "11 10 501", "12 11 502", "13 10 400", "14 1 600"].map((row) => row.split(" "));
    const table = rows.map(([pid, parent, started]) => ({ pid: Number(pid), parent: Number(parent), started }));
    expect(treeIn(table, [{ pid: 10, started: "500" }]).map(({ pid }) => pid)).toEqual([10, 11, 12]);
    expect(treeIn(table, [{ pid: 10, started: "300" }])).toEqual([]);
  });

  test("a package is added, but not replaced, while ComfyUI runs", () => {
    const replace = [{ name: "numpy", from: "1", to: "2" }];
    expect(whyLocked(replace, { state: "here" }, "win32")).toContain("Stop ComfyUI");
    expect(whyLocked([{ name: "numpy", to: "2" }], { state: "here" }, "win32")).toBeUndefined();
    expect(whyLocked(replace, { state: "down" }, "win32")).toBeUndefined();
    expect(whyLocked(replace, { state: "here" }, "linux")).toBeUndefined();
  });
});

test("on macOS a tree takes in its own process group, but never one that it merely belongs to", () => {
  const rows = ["10 1 10 Ss", "11 1 10 S", "12 10 10 Z", "20 1 20 S", "21 20 20 S"];
  const table = parsePs(rows.map((row) => `  ${row}  Sun Jan  3 01:00:00 2027\n`).join(""));
  const treeOf = (pid) => treeIn(table, [{ pid, started: "Sun Jan 3 01:00:00 2027" }]).map((row) => row.pid);
  expect([treeOf(10), treeOf(21)]).toEqual([[10, 11], [21]]);
});
