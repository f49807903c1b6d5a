// What a new mock holds: node classes, models, an input picture and workflows.
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, Refusal } from "../base/errors.ts";
import { isObject, parseJson } from "../base/json.ts";
import imageToImage from "./demos/image-to-image.json" with { type: "json" };
import index from "./demos/index.json" with { type: "json" };
import paidImage from "./demos/paid-image.json" with { type: "json" };
import subgraph from "./demos/subgraph.json" with { type: "json" };
import textToImage from "./demos/text-to-image.json" with { type: "json" };
import { paint } from "./media/paint.ts";
import { encodePng } from "./media/png.ts";
import { BUILT_IN } from "./nodes/built-in.ts";
import { MODEL_FOLDERS } from "./nodes/catalogue.ts";
import type { Definition } from "./nodes/definition.ts";
import type { Server } from "./server.ts";

const SAVED = { "text-to-image": textToImage, "image-to-image": imageToImage };
const TEMPLATES = { index, default: textToImage, landscape_subgraph: subgraph, api_dall_e_3: paidImage };

async function readObjectInfo(source: string | object): Promise<Record<string, Definition>> {
  try {
    const classes = typeof source === "string" ? parseJson(new TextDecoder().decode(await readFile(source))) : source;
    if (isObject(classes) && Object.values(classes).every((entry) => isObject(entry) && isObject(entry.input))) {
      return classes as Record<string, Definition>;
    }
    throw new Error("it does not hold node classes");
  } catch (error) {
    throw new Refusal(
      "invalid_file",
      `Cannot use ${source}: ${messageOf(error)}. Give the JSON of a ComfyUI's /object_info.`,
    );
  }
}

export async function furnish(server: Server): Promise<void> {
  const { objectInfo, templates } = server.options;
  if (templates && !(await stat(join(templates, "index.json")).catch(() => undefined))) {
    throw new Refusal(
      "not_found",
      `${templates} has no index.json. Give the folder that holds ComfyUI's core templates.`,
    );
  }
  for (const folder of MODEL_FOLDERS) server.models[folder] = [];
  server.models.checkpoints = ["v1-5-pruned-emaonly-fp16.safetensors"];
  server.models.loras = ["styles/ink.safetensors"];
  for (const [name, definition] of Object.entries(objectInfo ? await readObjectInfo(objectInfo) : BUILT_IN)) {
    server.nodes.add(name, definition);
  }
  server.files.input.write("example.png", encodePng([paint("a green valley", "example", 256, 256)]));
  for (const [name, workflow] of Object.entries(SAVED)) {
    server.userData.write(`workflows/${name}.json`, JSON.stringify(workflow));
  }
  for (const [name, content] of Object.entries(TEMPLATES))
    server.templates.write(`${name}.json`, JSON.stringify(content));
}
