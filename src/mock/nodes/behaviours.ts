// What nodes do. Most need no row here: their outputs are made up from their inputs and output types.
import { isObject, stringifyJson } from "../../base/json.ts";
import { invert, type Picture, solid } from "../media/picture.ts";
import { decodePng, encodePng } from "../media/png.ts";
import { PythonError, str } from "../python.ts";
import type { Behaviour, NodeCall, NodeResult } from "./definition.ts";
import { save, store } from "./save.ts";
import { framesOf, Sketch } from "./sketch.ts";

/** JPEG, WebP and GIF, which the mock accepts without reading their pixels. */
const OTHER_IMAGE = /^(\xff\xd8\xff|RIFF|GIF8|\x89PNG)/;

/** The mock makes no meshes, so a 3D file is a valid one with nothing in it. */
const EMPTY_GLB = Buffer.from('glTF\x02\0\0\0\x30\0\0\0\x1c\0\0\0JSON{"asset":{"version":"2.0"}} ', "latin1");

function images({ signature }: NodeCall, frames: Picture[]): Partial<NodeResult> {
  return { values: [Sketch.of(signature, frames)] };
}

function scale(call: NodeCall, sizeOf: (picture: Picture) => number[]): Partial<NodeResult> {
  const { image } = call.inputs;
  const [width, height] = sizeOf(framesOf(image)[0] as Picture).map((side) => Math.max(1, Math.round(side)));
  return { values: [new Sketch(call.signature, { image, width, height })] };
}

const BEHAVIOURS: Record<string, Behaviour> = {
  LoadImage(call) {
    const name = str(call.inputs.image);
    const bytes = Buffer.from(call.server.nodes.uploaded(name, ["COMBO"]) ?? []);
    const picture = decodePng(bytes);
    if (picture) return images(call, [picture]);
    if (OTHER_IMAGE.test(bytes.toString("latin1", 0, 4))) return {};
    const path = call.server.absolute(`input/${name}`);
    throw new PythonError("PIL.UnidentifiedImageError", `cannot identify image file '${path}'`);
  },
  EmptyImage(call) {
    const { width, height, count } = new Sketch(call.signature, call.inputs).size();
    return images(call, Array(count).fill(solid(width, height, Number(call.inputs.color))));
  },
  ImageInvert: (call) => images(call, framesOf(call.inputs.image).map(invert)),
  ImageBatch: (call) => images(call, [...framesOf(call.inputs.image1), ...framesOf(call.inputs.image2)]),
  ImageScaleBy: (call) =>
    scale(call, ({ width, height }) => [width, height].map((side) => side * Number(call.inputs.scale_by))),
  ImageScale(call) {
    const [width, height] = [Number(call.inputs.width), Number(call.inputs.height)];
    // A side of 0 follows the other one.
    return scale(call, (old) => {
      const factor = width / old.width || height / old.height || 1;
      return [width || old.width * factor, height || old.height * factor];
    });
  },
  PreviewAny({ inputs: { source } }) {
    const structured = Array.isArray(source) || isObject(source);
    const text = source instanceof Sketch ? "tensor([…])" : structured ? stringifyJson(source, 4) : str(source);
    return { values: [text], ui: { text: [text] } };
  },
  SaveImageWebsocket({ server, job, id, inputs }) {
    const about = { node_id: id, prompt_id: job.id };
    for (const frame of framesOf(inputs.images))
      server.sockets.sendPreview(encodePng([frame], {}), about, job.clientId);
    return {};
  },
  SaveGLB: (call) => ({ ui: { "3d": [store(call, "_.glb", EMPTY_GLB)] } }),
  Save3DAdvanced(call) {
    const { subfolder, filename } = store(call, ".glb", EMPTY_GLB);
    return { ui: { result: [[subfolder, filename].filter(Boolean).join("/"), null, []] } };
  },
  ComfySwitchNode: ({ inputs }) => ({ values: [inputs.switch ? inputs.on_true : inputs.on_false] }),
};

const BLANKS: Record<string, unknown> = { INT: 512, FLOAT: 1, STRING: "", BOOLEAN: false };

/** A plain output repeats an input of its kind, by preference the one with its name. */
function plainOutput({ inputs, definition }: NodeCall, slot: number, blank: unknown): unknown {
  const named = inputs[(definition.output_name as string[])[slot] ?? ""];
  const fits = (value: unknown): boolean => typeof (typeof value === "bigint" ? 0 : value) === typeof blank;
  return [named, ...Object.values(inputs)].find(fits) ?? blank;
}

/** A paid node bills a partner account, so it fails without a key. The mock contacts no one. */
function bill({ server, job, id }: NodeCall): void {
  if (!Object.values(job.credentials).some(Boolean)) {
    throw new PythonError("Exception", "Unauthorized: Please login first to use this node.");
  }
  server.sockets.sendStatusText(id, "Status: Completed", job.clientId);
}

function checkDynamicCombos({ definition, inputs, node }: NodeCall): void {
  for (const [name, [type]] of Object.entries(definition.input.required ?? {})) {
    if (type !== "COMFY_DYNAMICCOMBO_V3" || name in inputs) continue;
    throw new PythonError(
      "TypeError",
      `${node.class_type}.execute() missing 1 required positional argument: '${name}'`,
    );
  }
}

export async function runNode(call: NodeCall, custom?: Behaviour): Promise<NodeResult> {
  const { definition, inputs, node, signature } = call;
  checkDynamicCombos(call);
  if (definition.api_node) bill(call);
  if (typeof inputs.steps === "number") await call.steps(inputs.steps);
  const { values = [], ui } = (await (custom ?? BEHAVIOURS[node.class_type] ?? save)(call)) ?? {};
  const sketch = new Sketch(signature, inputs);
  const madeUp = (type: unknown, slot: number): unknown =>
    String(type) in BLANKS ? plainOutput(call, slot, BLANKS[String(type)]) : sketch;
  return { values: definition.output.map((type, slot) => values[slot] ?? madeUp(type, slot)), ui };
}
