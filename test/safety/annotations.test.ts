// Clients decide from a tool's annotations whether to ask the person, so each is held to what the tool did.
import { expect, spyOn, test } from "bun:test";
import { listedTools } from "../../src/tools/listed.ts";
import { describeInstallers } from "../support/install.ts";
import { later } from "../support/scratch.ts";
import { callAll } from "./calls.ts";
import { belongings, expectWithin } from "./rules.ts";
import { openWorld } from "./world.ts";

const tools = await listedTools();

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
  await callAll(name, world);
  return { before, after: belongings(world), contacted: [...world.outside(), ...others] };
}

function holdToAnnotations(some, options) {
  for (const { name, listing } of some) {
    test(`${name} does no more than its annotations say`, async () => {
      expectWithin(listing.annotations, await observe(name, options));
    });
    if (listing.annotations.openWorldHint === false) continue;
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
