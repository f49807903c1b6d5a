import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { stringify as toYaml } from "yaml";
import { parseConfig, withEntry, withoutEntry } from "../../src/features/clients/merge.ts";
import { CLIENTS } from "../../src/features/clients/table.ts";

const LAUNCH = { command: "/bin/comfy-easel", args: ["serve"], env: {} };
const add = async (id, text, launch = LAUNCH) => withEntry(CLIENTS[id], await parseConfig(CLIENTS[id], text), launch);
const remove = async (id, text) => withoutEntry(CLIENTS[id], await parseConfig(CLIENTS[id], text));

// Results are read with Bun's parsers, which share no code with the editors.
const READERS = { json: JSON.parse, jsonc: Bun.JSONC.parse, toml: Bun.TOML.parse, yaml: Bun.YAML.parse };
const read = (id, text) => READERS[CLIENTS[id].format](text.replace(/^\uFEFF/, ""));

const word = fc.string({ unit: fc.constantFrom(..."ab я#/*,:{}[]'\"\\$&-"), maxLength: 8 });
const key = fc.stringMatching(/^[a-z][a-z-]{2,5}$/);
const server = fc.record({ command: word, args: fc.array(word, { maxLength: 2 }) }, { noNullPrototype: true });
const servers = (minKeys) => fc.dictionary(key, server, { minKeys, maxKeys: 3, noNullPrototype: true });
const launches = fc.record({
  command: word.map((text) => `C:\\new ${text}\\comfy-easel.exe`),
  args: fc.constant(["serve"]),
  env: fc.constantFrom({}, { XDG_CONFIG_HOME: "/my config" }),
});

/** Comments at the end of lines and on lines of their own, then line ends, a final break and a BOM. */
function saved(texts, marker) {
  const comments = fc.array(fc.tuple(fc.nat(), fc.constantFrom(" ", "\n", "\n\n"), word), {
    maxLength: marker ? 5 : 0,
  });
  const form = fc.tuple(
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\n", "\n\n"),
    fc.constantFrom("", "\uFEFF"),
  );
  return fc.tuple(texts, comments, form).map(([text, notes, [lineEnd, ending, bom]]) => {
    const lines = text.trimEnd().split("\n");
    for (const [at, gap, note] of notes) lines[at % lines.length] += `${gap}${marker} ${note}.`;
    return bom + (lines.join("\n") + ending).replaceAll("\n", lineEnd);
  });
}

const BIG = "9223372036854775807";
const documents = (container, minKeys) =>
  fc.tuple(servers(minKeys), fc.boolean(), word).map(([others, last, theme]) => ({
    big: 1234,
    ...(last ? { theme } : {}),
    ...(Object.keys(others).length > 0 ? { [container]: others } : {}),
    ...(last ? {} : { theme }),
  }));

const jsonTexts = (container, minKeys, commas) =>
  fc.tuple(documents(container, minKeys), fc.constantFrom(0, 2, 4, "\t"), commas).map(([document, indent, trailing]) =>
    JSON.stringify(document, undefined, indent)
      .replace("1234", BIG)
      .replace(/\n(?=\s*[}\]])/g, trailing ? ",\n" : "\n"),
  );

const yamlTexts = (container, minKeys) =>
  fc
    .tuple(documents(container, minKeys), fc.constantFrom(2, 4), fc.boolean(), fc.constantFrom("any", "any", "flow"))
    .map(([document, indent, indentSeq, collectionStyle]) =>
      toYaml(document, { indent, indentSeq, collectionStyle, lineWidth: 0 }).replace("1234", BIG),
    );

const tomlTexts = (minKeys) =>
  fc
    .tuple(servers(minKeys), fc.boolean())
    .map(([others, more]) =>
      [
        `big = ${Number.MAX_SAFE_INTEGER}\nratio = 1.0`,
        ...Object.entries(others).map(
          ([name, { command, args }]) =>
            `[mcp_servers.${name}]\ncommand   = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`,
        ),
        more ? '[projects."/a b"]\ntrust_level = "trusted"' : "",
      ].join("\n\n"),
    );

describe.each([
  ["claude-desktop", "mcpServers", "command", (n) => saved(jsonTexts("mcpServers", n, fc.constant(false)))],
  ["zed", "context_servers", "command", (n) => saved(jsonTexts("context_servers", n, fc.boolean()), "//")],
  ["goose", "extensions", "cmd", (n) => saved(yamlTexts("extensions", n), "#")],
  ["codex", "mcp_servers", "command", (n) => saved(tomlTexts(n), "#")],
])("any file of %s", (id, container, commandKey, files) => {
  const holds = (minKeys, check) => fc.assert(fc.asyncProperty(files(minKeys), launches, check), { numRuns: 150 });

  test("gains our entry and nothing else, and adding again changes nothing", () =>
    holds(0, async (text, launch) => {
      const added = await add(id, text, launch);
      const {
        [container]: { comfyui, ...others },
        ...rest
      } = read(id, added);
      expect(comfyui[commandKey]).toBe(launch.command);
      expect({ ...rest, [container]: others }).toEqual({ [container]: {}, ...read(id, text) });
      expect(await add(id, added, launch)).toBe(added);
      if (text.includes("\r\n")) expect(added).not.toMatch(/[^\r]\n/);
    }));

  test("comes back byte for byte after add, update and remove", () =>
    holds(1, async (text, launch) => {
      expect(await remove(id, await add(id, await add(id, text), launch))).toBe(text);
    }));

  test("keeps every byte in order even when it had no servers", () =>
    holds(0, async (text, launch) => {
      const after = await remove(id, await add(id, text, launch));
      expect([...after].reduce((rest, char) => (rest.startsWith(char) ? rest.slice(1) : rest), text)).toBe("");
      expect(after).not.toContain("comfy");
    }));
});

describe("the user's additions to our entry survive a move of the binary", () => {
  test.each([
    [
      "gemini",
      '{"mcpServers": {"comfyui": {\n  "timeout": 5, // short\n  "command": "/old",\n  "args": ["serve"], "env": {"A": "1"}}}}',
    ],
    [
      "codex",
      '[mcp_servers.comfyui]\ncommand = "/old" # mine\nargs = ["serve"]\ntool_timeout_sec = 5\n\n[mcp_servers.comfyui.env]\nA = "1"\n',
    ],
    [
      "hermes",
      'mcp_servers:\n    comfyui:\n        timeout: 5\n        command: "/old"  # mine\n        args:\n        - serve\n        env: {A: "1"}\n',
    ],
  ])("%s", async (id, text) => {
    expect(await add(id, text)).toBe(text.replace("/old", LAUNCH.command));
    expect(await remove(id, text)).not.toContain("comfyui");
  });
});

test.each([
  ["claude-desktop", "", "mcpServers"],
  ["claude-desktop", '{"mcpServers": null}', "mcpServers"],
  ["claude-desktop", '{"mcpServers": {"a": {}}, "mcpServers": {}}', "mcpServers"],
  ["claude-desktop", '{"mcpServers": {"comfyui": {"type": "http", "url": "x"}}}', "mcpServers"],
  ["zed", "// settings", "context_servers"],
  ["zed", '{"context_servers": { // none yet\n}}', "context_servers"],
  ["zed", '{"context_servers": {/* none */}}', "context_servers"],
  ["hermes", "# settings", "mcp_servers"],
  ["hermes", "---\n", "mcp_servers"],
  ["hermes", "{}\n", "mcp_servers"],
  ["hermes", "mcp_servers:\nmodel: x\n", "mcp_servers"],
  ["hermes", "mcp_servers: # none yet\n  # a: b\nmodel: x\n", "mcp_servers"],
  ["hermes", "mcp_servers: {} # none yet\n", "mcp_servers"],
  ["hermes", "mcp_servers: null\n", "mcp_servers"],
  ["hermes", "mcp_servers:\n  comfyui:\n    url: x\n", "mcp_servers"],
  ["hermes", "---\nprompt: |\n  a\n\n  # b\n...\n", "mcp_servers"],
  ["hermes", "a: &a {x: 1}\nmcp_servers:\n  b:\n    <<: *a\n    env:\n", "mcp_servers"],
  ["codex", "# settings", "mcp_servers"],
  ["codex", "[mcp_servers]\n", "mcp_servers"],
  ["codex", 'mcp_servers = { a = { command = "x" } }\n', "mcp_servers"],
  ["codex", '[mcp_servers]\na = { command = "x" }\n', "mcp_servers"],
  ["codex", 'mcp_servers.a.command = "x"\n', "mcp_servers"],
  ["codex", '[mcp_servers.comfyui]\nurl = "x"\n\n# about b\n[b]\n', "mcp_servers"],
])("%s: %j takes our entry and gives it up", async (id, text, container) => {
  const added = await add(id, text);
  const { comfyui } = read(id, added)[container];
  expect([comfyui.command, comfyui.url, comfyui.type]).toEqual([LAUNCH.command, undefined, undefined]);
  const removed = await remove(id, added);
  expect(removed).not.toContain("comfyui");
  for (const comment of text.match(/(#|\/\/|\/\*).*/g) ?? []) expect(removed).toContain(comment.replace(/}+$/, ""));
});

test("a TOML file keeps numbers and dates that JavaScript cannot hold", async () => {
  const text = `a = ${BIG}\nb = nan\nc = 1979-05-27T07:32:00.123456Z\n\n[mcp_servers.comfyui]\ncommand = "/old"\n`;
  expect(await add("codex", text)).toStartWith(text.replace("/old", LAUNCH.command));
});

test("OpenCode's newer layout is followed, never mixed with the older", async () => {
  expect(read("opencode", await add("opencode", '{"mcp": {"servers": {}}}')).mcp).toEqual({
    servers: { comfyui: { type: "local", command: [LAUNCH.command, "serve"], timeout: { execution: 3_600_000 } } },
  });
});

test("a server that the user added to our Continue file stays", async () => {
  const text = "name: Mine\nmcpServers:\n  - name: other # mine\n    command: x\n";
  const added = await add("continue", text);
  expect(read("continue", added).mcpServers.map(({ name }) => name)).toEqual(["other", "comfyui"]);
  expect(await remove("continue", added)).toBe(text);
});

test.each([
  ["claude-desktop", '{"a": 1', "syntax"],
  ["claude-desktop", '{"a": 1} // the client cannot read this', "syntax"],
  ["claude-desktop", "[]", "shape"],
  ["claude-desktop", "null", "shape"],
  ["claude-desktop", '{"mcpServers": []}', "shape"],
  ["openclaw", "{mcp: {servers: {}}}", "syntax"],
  ["codex", "[a]\n[a]\n", "syntax"],
  ["codex", "[[mcp_servers]]\n", "shape"],
  ["hermes", "# mine\rmcp_servers: {}\r", "syntax"],
  ["hermes", "a: 1\n---\nb: 2\n", "syntax"],
  ["hermes", "mcp_servers: &all\n  a: {command: x}\nalso: *all\n", "sideEffect"],
])("%s: %j is refused", async (id, text, obstacle) => {
  await expect(add(id, text)).rejects.toMatchObject({ obstacle });
});
