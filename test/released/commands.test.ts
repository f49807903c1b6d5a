// The commands, flags and settings in the docs of version 0.1.0 keep working, and a client is offered its tools.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { comfyRoot } from "../provision/hub.ts";
import { command, connect, mockComfy, scratchEnv } from "../support/easel.ts";
import documented from "./documented.json" with { type: "json" };
import { upgraded } from "./upgraded.ts";

test.each(Object.entries(documented.commands))("%s has its flags", async (name, flags) => {
  const { stdout, code } = await command([name, "--help"], scratchEnv());
  expect([code, stdout.split(/[\s,]+/)]).toEqual([0, expect.arrayContaining([name, ...flags])]);
});

test("a client is offered every tool", async () => {
  const { client } = await connect(scratchEnv((await mockComfy()).url, { COMFYUI_ROOT: comfyRoot() }));
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toContainValues(Object.keys(documented.tools).map((name) => `comfyui_${name}`));
});

test("configure takes every setting, and stores it under its name", async () => {
  const { url } = await mockComfy();
  const samples = [
    [/_URL$|ENDPOINT/, url],
    [/_DIR$|_ROOT$|PYTHON|SCRIPT/, comfyRoot()],
    [/CLOUD|MOCK|DISABLE|STRUCTURED|ALLOW_(INSTALL|PICKLE)/, "false"],
    [/_MAX_/, "2"],
    [/HOSTS|PRIVATE/, "localhost"],
    [/TOOLS/, "core"],
    [/LANG$/, "en"],
    [/./, "a-value-of-some-length"],
  ];
  const lines = documented.settings.map((name) => `${name}=${samples.find(([pattern]) => pattern.test(name))[1]}`);
  const env = scratchEnv();
  expect(await command(["configure", "--yes", "--stdin"], env, { stdin: lines.join("\n") })).toMatchObject({ code: 0 });
  expect(readFileSync(join(env.COMFYUI_CONFIG_DIR, "settings.env"), "utf8").split("\n")).toContainValues(lines);
});

test("configure changes one line of a stored settings.env, and the rest still apply", async () => {
  const { env, mock } = await upgraded();
  const lines = () => readFileSync(join(env.COMFYUI_CONFIG_DIR, "settings.env"), "utf8").split("\n");
  const before = lines();
  await command(["configure", "--yes", "--max-spend", "3"], env);
  expect(lines()).toEqual(before.map((line) => line.replace("SPEND_USD=0.1", "SPEND_USD=3")));
  await command(["run", "--set", "steps=1", "--set", "width=16", "--set", "height=16"], env);
  expect(mock.submitted).toHaveLength(1);
});

test("the examples of run, call and convert do what they said", async () => {
  const mock = await mockComfy();
  const env = scratchEnv(mock.url);
  const inWorkspace = (...path) => join(env.MCP_WORKSPACE_DIR, ...path);
  const json = async (...args) => JSON.parse((await command(args, env)).stdout);

  const run = ["run", "auto:text-to-image", "--set", "positive_prompt=a red fox in snow", "--set", "aspect_ratio=2:3"];
  const { prompt } = await json(...run, "--dry-run", "--json");
  expect([JSON.stringify(prompt).includes("a red fox in snow"), mock.submitted]).toEqual([true, []]);
  const { prompt_id, image_refs } = await json(...run, "--set", "steps=1", "--json");
  expect(image_refs[0].path).toBe(inWorkspace("comfyui", prompt_id, image_refs[0].filename));
  expect((await json("call", "list_packs", '{"action":"list"}', "--json")).packs).toContainEqual(
    expect.objectContaining({ name: "z-image-turbo" }),
  );

  writeFileSync(inWorkspace("portrait.json"), mock.userData.text("workflows/text-to-image.json"));
  writeFileSync(inWorkspace("nodes.json"), await (await fetch(`${mock.url}/object_info`)).text());
  const converted = await json("convert", "portrait.json");
  expect(converted[3].class_type).toBe("KSampler");
  await command(
    ["convert", "portrait.json", image_refs[0].path, "--object-info", "nodes.json", "--out-dir", "api"],
    env,
  );
  expect(readdirSync(inWorkspace("api"))).toHaveLength(2);
  expect(JSON.parse(readFileSync(inWorkspace("api", "portrait.json"), "utf8"))).toEqual(converted);
});
