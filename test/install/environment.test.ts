import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { Hono } from "hono";
import { easel, mockComfy } from "../support/easel.ts";
import {
  describePython,
  distribution,
  localInstall,
  makeVenv,
  published,
  TORCH,
  writeFiles,
} from "../support/install.ts";
import { later, scratch } from "../support/scratch.ts";

/** OSV on loopback. It gives one advisory a page, so that paging is exercised. */
function mockOsv(advisories) {
  const asked = [];
  const app = new Hono()
    .post("/v1/querybatch", async (c) => {
      const results = (await c.req.json()).queries.map(({ package: { name, ecosystem }, version, page_token = 0 }) => {
        asked.push(`${ecosystem} ${name} ${version}`);
        const [first, next] = advisories.filter((each) => each.hits === `${name} ${version}`).slice(page_token);
        return first ? { vulns: [{ id: first.id }], next_page_token: next && `${+page_token + 1}` } : {};
      });
      return c.json({ results });
    })
    .get("/v1/vulns/:id", (c) => c.json(advisories.find(({ id }) => id === c.req.param("id"))));
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: app.fetch });
  later(() => server.stop(true));
  return { url: server.url.origin, asked };
}

describePython("the environment", () => {
  test("is described briefly, with its packages on request", async () => {
    const many = Array.from({ length: 300 }, (_, index) => ({ name: `Some_Lib${index}`, version: `1.${index}` }));
    const { call, python, site } = await localInstall({ installed: [TORCH, ...many] });
    writeFiles(site, { "noisy.pth": "import sys; print('hello')", "cut-1.dist-info/WHEEL": "" });
    const { text, data } = await call("environment", {});
    expect(data).toMatchObject({ python, kind: "venv" });
    expect(text).toMatch(/torch 2.9.0\+cu130.\n301 packages/);
    expect((await call("environment", { query: "some.lib299" })).text).toBe("1 of 301 packages: some-lib299 1.299");
    expect((await call("environment", { offset: 0 })).text).toContain("201 more");
  });

  test("is the one with torch, or the one named; between equals it is not guessed", async () => {
    const local = await localInstall();
    const found = async ({ call } = local) => (await call("environment", {})).data;
    const second = await makeVenv(join(local.root, ".venv"));
    expect((await found()).python).toBe(local.python);
    writeFiles(second.site, distribution(TORCH));
    expect((await found()).error).toMatch(/Cannot tell whether.*COMFYUI_PYTHON/);
    expect((await found(await easel(local.url, { ...local.env, COMFYUI_PYTHON: second.python }))).python).toBe(
      second.python,
    );
    for (const name of ["venv", ".venv"]) renameSync(join(local.root, name), join(scratch(), name));
    expect((await found()).error).toContain("Found no");
  });

  test("of a portable build is found from its outer folder", async () => {
    const local = await localInstall();
    const outer = dirname(local.root);
    renameSync(join(local.root, "venv"), join(outer, "python_embeded"));
    renameSync(local.root, join(outer, "ComfyUI"));
    const { call } = await easel(local.url, { ...local.env, COMFYUI_ROOT: outer });
    expect((await call("environment", {})).data).toMatchObject({ kind: "portable", root: join(outer, "ComfyUI") });
  });

  test("is not changed if ComfyUI is seen to run on another Python", async () => {
    const mock = await mockComfy();
    const local = await localInstall({ url: mock.url, packs: [published("kit", { "1.0.0": {} })] });
    await local.runsFromHere(mock, "3.1.4 (main)");
    const { text } = await local.call("manage_extension", { action: "install", id: "kit" });
    expect(text).toContain("runs on Python 3.1.4");
    expect(local.snapshot().packs).toEqual({});
  });

  test("is audited without build tags or private names, and nothing is fixed", async () => {
    const affected = [{ package: { name: "torch" }, ranges: [{ type: "ECOSYSTEM", events: [{ fixed: "2.9.1" }] }] }];
    const osv = mockOsv([
      { id: "GHSA-1", hits: "torch 2.9.0", summary: "Bad\nload", affected },
      { id: "GHSA-2", hits: "torch 2.9.0" },
    ]);
    const installed = [TORCH, { name: "fine", version: "1.0" }, { name: "private", version: "1.0" }];
    const local = await localInstall({ installed, env: { COMFYUI_OSV_URL: osv.url } });
    writeFiles(local.site, { "private-1.0.dist-info/direct_url.json": '{"url": "file:///work"}' });
    const before = local.snapshot();
    const { text, data } = await local.call("environment", { action: "audit" });
    expect(data).toMatchObject({
      vulnerable: [{ name: "torch", advisories: ["GHSA-1", "GHSA-2"] }],
      skipped: ["private"],
    });
    expect(text).toContain('GHSA-1 "Bad\\nload", fixed in 2.9.1');
    expect(new Set(osv.asked)).toEqual(new Set(["PyPI fine 1.0", "PyPI torch 2.9.0"]));
    expect(local.snapshot()).toEqual(before);
  });

  test("is not called clean when OSV does not answer", async () => {
    const { call } = await localInstall();
    expect(await call("environment", { action: "audit" })).toMatchObject({
      isError: true,
      text: expect.stringContaining("OSV"),
    });
  });
});

test("what needs the disk says so when COMFYUI_ROOT is unset", async () => {
  const { call } = await easel((await mockComfy()).url);
  const calls = { environment: {}, env_checkpoint: {}, manage_extension: { action: "disable", id: "a" } };
  for (const [tool, args] of Object.entries(calls)) expect((await call(tool, args)).text).toContain("Set COMFYUI_ROOT");
});
