// Favourite workflows as tools, and prompts, through a real client.
import { expect, test } from "bun:test";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import * as fc from "fast-check";
import { toolNamesFor } from "../../src/tools/favourites/names.ts";
import { connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { later } from "../support/scratch.ts";

const route = (mock, name) => `${mock.url}/userdata/${encodeURIComponent(`workflows/${name}`)}`;
const favouritesOf = async (client) =>
  (await client.listTools()).tools.filter(({ name }) => name.startsWith("comfyui_run_"));

/** A server with one workflow in a folder. Its app-mode form has the file name's prefix. */
async function withFolder() {
  const mock = await mockComfy();
  const workflow = await (await fetch(route(mock, "text-to-image.json"))).json();
  const saver = workflow.nodes.find(({ type }) => type === "SaveImage");
  workflow.extra = { linearData: { inputs: [[saver.id, "filename_prefix"]] } };
  await fetch(route(mock, "best/Café Portrait.app.json"), { method: "POST", body: JSON.stringify(workflow) });
  await fetch(route(mock, "best/Café Portrait.md"), { method: "POST", body: "Soft light.\nFaces only." });
  return { mock, saver, env: scratchEnv(mock.url, { COMFYUI_WORKFLOW_TOOLS: "server:best/; server:absent.json" }) };
}

async function onceRead(env) {
  const session = await connect(env);
  const { promise, resolve } = Promise.withResolvers();
  session.client.setNotificationHandler(ToolListChangedNotificationSchema, resolve);
  await session.client.listTools();
  await promise;
  return session;
}

test("a folder's workflow becomes a typed tool, whose arguments reach their nodes", async () => {
  const { mock, saver, env } = await withFolder();
  const { client, call } = await onceRead(env);
  const [tool, ...others] = await favouritesOf(client);
  expect([tool.name, others]).toEqual(["comfyui_run_cafe_portrait", []]);
  expect(tool.description).toEndWith('"Soft light. Faces only."');
  expect(tool.inputSchema.properties).toMatchObject({
    steps: { type: "integer" },
    cfg: { type: "number" },
    sampler_name: { enum: expect.arrayContaining(["euler"]) },
    filename_prefix: { type: "string" },
  });
  const args = {
    positive_prompt: "a fox",
    seed: "18446744073709551615",
    steps: 1,
    width: 64,
    height: 64,
    filename_prefix: "mine",
  };
  expect((await call("run_cafe_portrait", args)).text).toStartWith("Done");
  const [{ prompt }] = mock.submitted;
  expect([prompt[3].inputs.seed, prompt[6].inputs.text, prompt[saver.id].inputs.filename_prefix]).toEqual([
    2n ** 64n - 1n,
    "a fox",
    "mine",
  ]);
  for (const wrong of [{ stpes: 2 }, { steps: 2, overrides: { steps: 3 } }])
    expect((await call("run_cafe_portrait", wrong)).isError).toBe(true);
  expect(mock.submitted).toHaveLength(1);
  expect((await call("status")).text).toContain("COMFYUI_WORKFLOW_TOOLS: There is no server:workflows/absent.json");
});

test("the tools are listed while ComfyUI is away or silent", async () => {
  const { mock, env } = await withFolder();
  await onceRead(env);
  await mock.close();
  expect((await favouritesOf((await connect(env)).client))[0].inputSchema.properties).toHaveProperty("positive_prompt");

  const silent = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Promise(() => {}) });
  later(() => void silent.stop(true));
  const { client } = await connect(scratchEnv(silent.url.origin, { COMFYUI_WORKFLOW_TOOLS: "server:my fox" }));
  expect((await favouritesOf(client)).map(({ name }) => name)).toEqual(["comfyui_run_my_fox"]);
});

test("any workflows get different names that every client takes", () => {
  fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.string({ unit: "grapheme", maxLength: 60 }), fc.constantFrom("a", "a_2", "x/a.json")), {
        maxLength: 20,
      }),
      (refs) => {
        const names = toolNamesFor(refs);
        expect(new Set(names).size).toBe(refs.length);
        for (const name of names) expect(`comfyui_${name}`).toMatch(/^[a-z0-9_]{13,40}$/);
      },
    ),
  );
});

test("prompts quote what was typed, name real tools, and complete workflows", async () => {
  const { client } = await connect(scratchEnv((await mockComfy()).url));
  const tools = (await client.listTools()).tools.map(({ name }) => name);
  for (const { name, arguments: wanted } of (await client.listPrompts()).prompts) {
    const given = Object.fromEntries(wanted.filter(({ required }) => required).map(({ name }) => [name, 'a "fox"\n2']));
    const { text } = (await client.getPrompt({ name, arguments: given })).messages[0].content;
    expect(text).toContain('"a \\"fox\\"\\n2"');
    expect(tools).toEqual(expect.arrayContaining(text.match(/comfyui_\w+/g) ?? []));
    await expect(client.getPrompt({ name, arguments: {} })).rejects.toThrow("is required");
  }
  const completed = async (name, value) =>
    (await client.complete({ ref: { type: "ref/prompt", name: "picture" }, argument: { name, value } })).completion
      .values;
  expect((await completed("workflow", "TEXT"))[0]).toBe("server:workflows/text-to-image.json");
  expect([
    await completed("workflow", "schnell"),
    await completed("workflow", "dall"),
    await completed("shape", "16"),
  ]).toEqual([expect.arrayContaining(["pack:flux1-schnell"]), ["template:default/api_dall_e_3"], ["16:9", "9:16"]]);
});
