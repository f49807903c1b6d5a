// Judges where a named picture went by walking back from the inputs that the server received, with no code from the
// resolver, which walks forward from the loaders.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { easel, mockComfy } from "../support/easel.ts";
import { describeShared, SHARED } from "../support/needs.ts";
import { png } from "../support/pictures.ts";

const read = (path) => JSON.parse(readFileSync(join(SHARED, "corpus", path), "utf8"));
const KEYS = ["image", "image2", "image3", "first_frame", "last_frame", "mask"];
const linksOf = ({ inputs }) => Object.entries(inputs).filter(([, value]) => Array.isArray(value));

function filesBehind(prompt, link) {
  const node = link && prompt[link[0]];
  if (!node || /Sampler/.test(node.class_type)) return [];
  if (node.class_type.startsWith("LoadImage")) return [node.inputs.image];
  return linksOf(node).flatMap(([, from]) => filesBehind(prompt, from));
}

/** The pictures that a node is given, in the order in which its model counts them. */
function picturesOf(prompt, node) {
  if (node?.class_type === "FluxGuidance") return picturesOf(prompt, prompt[node.inputs.conditioning[0]]);
  if (node?.class_type === "ReferenceLatent")
    return [...picturesOf(prompt, prompt[node.inputs.conditioning[0]]), node.inputs.latent];
  const numbered = node ? linksOf(node).filter(([name]) => /(image|subject|reference)_?\d+$/.test(name)) : [];
  const first = numbered.some(([name]) => /\D0$/.test(name)) ? 0 : 1;
  const pictures = [];
  for (const [name, link] of numbered) pictures[Number(/\d+$/.exec(name)) - first] = link;
  return pictures;
}

/** The links that the key should reach. */
function linksFor(key, prompt) {
  return Object.values(prompt).flatMap((node) => {
    if (key.startsWith("image")) return [picturesOf(prompt, node)[Number(key.slice(5) || 1) - 1]];
    if (node.class_type === "LTXVAddGuide")
      return node.inputs.frame_idx === { first_frame: 0, last_frame: -1 }[key] ? [node.inputs.image] : [];
    const names = {
      first_frame: /first_(frame|image)|start_(image|frame)/,
      last_frame: /last_(frame|image)|end_(image|frame)/,
      mask: /mask/,
    };
    const isOnly = (name) => key === "first_frame" && name === "image" && /ImageToVideo/.test(node.class_type);
    return linksOf(node).flatMap(([name, link]) => (names[key].test(name) || isOnly(name) ? [link] : []));
  });
}

describeShared("named pictures on the gallery's templates", () => {
  test("each reaches its input and changes no other picture, or is refused with the choices", async () => {
    const classes = read("object_info.core.json");
    const templates = readdirSync(join(SHARED, "corpus/templates/expected"))
      .map((file) => ({
        name: file.slice(0, -5),
        nodes: Object.values(read(`templates/expected/${file}`).prompt ?? {}),
      }))
      .map((each) => ({
        ...each,
        files: each.nodes.flatMap((node) => (node.class_type === "LoadImage" ? node.inputs.image : [])),
      }))
      .filter(
        ({ name, files, nodes }) =>
          (files.length > 1 || /edit|kontext|inpaint|erase/.test(name)) &&
          files.length &&
          nodes.every((node) => classes[node.class_type]),
      );
    const mock = await mockComfy({ objectInfo: classes, templates: join(SHARED, "corpus/templates/workflows") });
    const picture = png(8, 8, () => [255, 255, 255]);
    for (const name of ["marker.png", ...templates.flatMap(({ files }) => files)])
      mock.files.input.write(name, picture);
    const { call } = await easel(mock.url);

    const [wrong, reached] = [[], Object.fromEntries(KEYS.map((key) => [key, 0]))];
    for (const { name, files } of templates) {
      for (const key of files.length > 1 ? KEYS : KEYS.slice(1)) {
        const args = { workflow_ref: `template:default/${name}`, overrides: { [key]: "marker.png" }, dry_run: true };
        const { text, data, isError } = await call("workflow_run", args);
        if (isError) {
          if (!/is ambiguous\. Use \d|This workflow has: |loads no mask/.test(text))
            wrong.push(`${name} ${key}: ${text}`);
          continue;
        }
        const isMarker = (file) => /^marker\.png$|^mask-\w+\.png$/.test(file);
        const loaded = Object.values(data.prompt).flatMap((node) =>
          /^LoadImage/.test(node.class_type) ? node.inputs.image : [],
        );
        const arrives = linksFor(key, data.prompt).some((link) => filesBehind(data.prompt, link).some(isMarker));
        const saved = Object.keys(data.prompt).filter((id) => classes[data.prompt[id].class_type].output_node);
        const isOnly =
          key === "image" && `${[...new Set(saved.flatMap((id) => filesBehind(data.prompt, [id])))]}` === "marker.png";
        if ((arrives || isOnly) && loaded.filter(isMarker).length === 1) reached[key]++;
        else wrong.push(`${name} ${key}`);
      }
    }
    console.log(
      `${templates.length} templates, ${templates.filter(({ files }) => files.length > 1).length} with several pictures`,
      reached,
    );
    expect(wrong).toEqual([]);
    for (const [key, least] of Object.entries({
      image: 35,
      image2: 45,
      image3: 25,
      first_frame: 10,
      last_frame: 10,
      mask: 4,
    }))
      expect(reached[key], key).toBeGreaterThanOrEqual(least);
  });
});
