// Judges what the server received against the editor's own export, with no code from the resolver.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { easel, mockComfy } from "../support/easel.ts";
import { describeShared, SHARED } from "../support/needs.ts";

const TEXT = "a marker fox";
const SEED = 1234567;
const TASKS = ["Text to Image", "Text to Video", "Image to Video", "Image Edit"];
const read = (path) => JSON.parse(readFileSync(join(SHARED, "corpus", path), "utf8"));
const inputsOf = (prompt) =>
  Object.entries(prompt).flatMap(([id, node]) => Object.entries(node.inputs).map(([name, value]) => [id, name, value]));

function resolve(prompt, value) {
  if (!Array.isArray(value)) return value;
  const { class_type, inputs } = prompt[value[0]];
  if (/^Primitive|^SeedNode$/.test(class_type)) return resolve(prompt, inputs.value ?? inputs.seed);
  return class_type === "ComfySwitchNode" ? resolve(prompt, inputs[takenSide(prompt, inputs)]) : value;
}

const takenSide = (prompt, inputs) => (resolve(prompt, inputs.switch) ? "on_true" : "on_false");

/** The `id.input` of every literal that the outputs use, by whether the way there passes a negative input. */
function literalsBySide(prompt, classes) {
  const found = { positive: new Set(), negative: new Set() };
  const seen = new Set();
  function visit(id, side, outputName = "") {
    if (seen.has(`${id} ${side} ${outputName}`)) return;
    seen.add(`${id} ${side} ${outputName}`);
    const { class_type, inputs } = prompt[id];
    if (class_type === "ConditioningZeroOut") return;
    const untaken =
      class_type === "ComfySwitchNode" && { on_true: "on_false", on_false: "on_true" }[takenSide(prompt, inputs)];
    for (const [name, value] of Object.entries(inputs)) {
      if (name === untaken || (outputName === "negative" && /^(positive|prompt)/.test(name))) continue;
      const next = /negative/.test(name) ? "negative" : side;
      if (Array.isArray(value)) visit(value[0], next, classes[prompt[value[0]].class_type].output_name[value[1]]);
      else found[next].add(`${id}.${name}`);
    }
  }
  for (const [id, node] of Object.entries(prompt)) if (classes[node.class_type].output_node) visit(id, "positive");
  return found;
}

function faultsOf(sent, { prompt: exported, volatile }, classes) {
  const { positive, negative } = literalsBySide(sent, classes);
  // The editor renumbers inner nodes whose ids clash with outer ones, and keeps their order.
  const [ours, theirs] = [sent, exported].map((prompt) =>
    Object.keys(prompt).filter((id) => !(sent[id] && exported[id])),
  );
  const theirId = (id) => theirs[ours.indexOf(id)] ?? id;
  const changed = inputsOf(sent).filter(([id, name, value]) => {
    const same = Array.isArray(value) ? [theirId(value[0]), value[1]] : value;
    return !Bun.deepEquals(same, exported[theirId(id)]?.inputs[name]) && typeof value !== "bigint";
  });
  const marked = changed.filter(([, , value]) => value === TEXT).map(([id, name]) => `${id}.${name}`);
  const used = new Set([...positive, ...negative].map((key) => key.split(".")[0]));
  const seeds = inputsOf(sent).filter(([id, name]) => /(^|[._])seed$/.test(name) && used.has(id));
  const mayVary = (id, name) => volatile.some((pair) => pair[0] === id && pair[1] === name);
  return [
    !marked.some((key) => positive.has(key)) && "the prompt reaches no output",
    marked.filter((key) => negative.has(key) && !positive.has(key)).map((key) => `the negative ${key} changed`),
    marked.filter((key) => /system/.test(key)).map((key) => `the instructions ${key} changed`),
    seeds.length === 0 && "no seed",
    seeds.filter(([, , value]) => resolve(sent, value) !== SEED).map(([id]) => `node ${id} has another seed`),
    changed
      .filter(([id, name, value]) => value !== TEXT && value !== SEED && !mayVary(id, name))
      .map(([id, name]) => `${id}.${name} changed unasked`),
  ]
    .flat()
    .filter(Boolean);
}

describeShared("named parameters on the gallery's free templates", () => {
  test("positive_prompt and seed reach 95%, the rest are refused with choices, and none is set wrongly", async () => {
    const classes = read("object_info.core.json");
    const templates = read("templates/workflows/index.json")
      .flatMap((section) => section.templates)
      .filter(({ tags }) => !tags.includes("API") && tags.some((tag) => TASKS.includes(tag)))
      .map(({ name }) => ({ name, expected: read(`templates/expected/${name}.json`) }))
      .filter(({ expected }) => Object.values(expected.prompt).every(({ class_type }) => classes[class_type]));

    // Install every file that the templates name.
    const media = [];
    for (const { prompt } of templates.map(({ expected }) => expected)) {
      for (const [id, name, value] of inputsOf(prompt)) {
        const { required, optional } = classes[prompt[id].class_type].input;
        const [type, options] = { ...required, ...optional }[name] ?? [];
        const choices = Array.isArray(type) ? type : type === "COMBO" && options.options;
        if (choices && /\.(safetensors|pth?|ckpt)$/.test(value)) choices.includes(value) || choices.push(value);
        else if (choices && /\.(png|jpe?g|webp|mp[34]|wav)$/i.test(value)) media.push(value);
      }
    }
    const folder = join(SHARED, "corpus/templates/workflows");
    const mock = await mockComfy({ objectInfo: classes, templates: folder, faults: { hold: true } });
    for (const name of media) mock.files.input.write(name, "x");
    const { call } = await easel(mock.url);

    const [wrong, refused] = [{}, {}];
    for (const { name, expected } of templates) {
      const overrides = { positive_prompt: TEXT, seed: SEED };
      const reply = await call("workflow_run", { workflow_ref: `template:default/${name}`, overrides, await: false });
      const sent = mock.submitted.pop()?.prompt;
      const faults = sent ? faultsOf(sent, expected, classes) : [];
      if (!sent) refused[name] = reply.text;
      if (faults.length) wrong[name] = faults;
    }
    const reached = templates.length - Object.keys(refused).length;
    console.log(`${reached} of ${templates.length} templates reached`);
    expect(wrong).toEqual({});
    expect(templates.length).toBeGreaterThan(80);
    expect(reached / templates.length).toBeGreaterThanOrEqual(0.95);
    for (const text of Object.values(refused)) expect(text).toMatch(/is ambiguous\. Use \d|This workflow has: /);
  });
});
