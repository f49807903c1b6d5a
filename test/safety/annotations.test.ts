// Clients decide from a tool's annotations whether to ask the person, so each is held to what the tool did.
import { expect, spyOn, test } from "bun:test";
import { listedTools } from "../../src/tools/listed.ts";
import { describeInstallers, filesIn } from "../support/install.ts";
import { later } from "../support/scratch.ts";
import { callAll } from "./calls.ts";
import { openWorld } from "./world.ts";

const tools = await listedTools();

/** All that is the user's, by name. */
function belongings({ workspace, root, mock }) {
  const named = (place, entries) => entries.map(([name, content]) => [`${place} ${name}`, content]);
  const uploads = mock.requests.filter(({ path }) => path.endsWith("/upload/image"));
  return new Map([
    ...named("workspace", Object.entries(filesIn(workspace))),
    ...named(
      "install",
      Object.entries(filesIn(root)).filter(([path]) => !/__pycache__|\.lock$/.test(path)),
    ),
    ...named(
      "saved",
      mock.userData.list().map((path) => [path, mock.userData.text(path)]),
    ),
    ...named(
      "job",
      [...mock.submitted.keys()].map((at) => [at, true]),
    ),
    ...named(
      "upload",
      [...uploads.keys()].map((at) => [at, true]),
    ),
  ]);
}

/** An address that has no stand-in is noted, and never contacted. */
function watchOtherAddresses({ origins }) {
  const [others, send] = [[], fetch];
  const spy = spyOn(globalThis, "fetch").mockImplementation((url, options) => {
    if (origins.includes(new URL(url.url ?? url).origin)) return send(url, options);
    others.push(`${url}`);
    return Promise.reject(new TypeError("no stand-in"));
  });
  later(() => spy.mockRestore());
  return others;
}

async function observe(name, options) {
  const world = await openWorld(options);
  const [before, others] = [belongings(world), watchOtherAddresses(world)];
  const replies = await callAll(name, world);
  const after = belongings(world);
  return {
    replies,
    contacted: [...world.outside(), ...others],
    added: [...after.keys()].filter((key) => !before.has(key)),
    changed: [...before.keys()].filter((key) => after.get(key) !== before.get(key)),
  };
}

function holdToAnnotations(some, options) {
  for (const { name, listing } of some) {
    const { readOnlyHint, destructiveHint, openWorldHint } = listing.annotations;
    test(`${name} does no more than its annotations say`, async () => {
      const { contacted, added, changed } = await observe(name, options);
      if (openWorldHint === false) expect(contacted).toEqual([]);
      if (readOnlyHint) expect(added).toEqual([]);
      if (readOnlyHint || destructiveHint === false) expect(changed).toEqual([]);
    });
    if (openWorldHint === false) continue;
    test(`${name} contacts nothing with COMFYUI_OFFLINE`, async () => {
      expect((await observe(name, { ...options, env: { COMFYUI_OFFLINE: "true" } })).contacted).toEqual([]);
    });
  }
}

holdToAnnotations(tools);

describeInstallers("with a Python environment", () => {
  holdToAnnotations(
    tools.filter(({ group }) => group === "install"),
    { python: true },
  );

  test("the stand-ins see the package index being asked", async () => {
    expect((await observe("environment", { python: true })).contacted).toContain("tint");
  });
});

test("one dry run of apply_manifest asks the Registry and the model's host, and gives the size", async () => {
  const { call, outside } = await openWorld({ env: { COMFYUI_ROOT: "" } });
  const { text } = await call("apply_manifest", { workflow_ref: "needy.json", dry_run: true });
  expect(outside()).toEqual(
    expect.arrayContaining(["/comfy-nodes/PrivateNode/node", "/acme/demo/resolve/main/m.safetensors"]),
  );
  expect(text).toContain("2.07 kB");
});
