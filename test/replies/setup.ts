// What the cases in this folder start from. Every seed is given, so that no reply depends on chance.
import { setup } from "../runs/setup.ts";
import { until } from "../support/until.ts";

export { colourImage, IMAGE_TO_IMAGE, node, saved, setup, solid, TEXT_TO_IMAGE } from "../runs/setup.ts";

export const SEED = { seed: 7 };
export const SWEEP = { sweep: { seed: [1, 2] } };
export const failing = () => ({ mock: { faults: { failNode: { node: "KSampler", message: "out of memory" } } } });

/** One call to a new mock. */
export async function once(tool, args, options) {
  return (await setup(options)).call(tool, args);
}

/** One call to a ComfyUI that is not running. */
export async function whileDown(tool, args) {
  const { call, mock } = await setup();
  await mock.close();
  return call(tool, args);
}

const idOf = ({ data }) => data.prompt_id;

/** A run or, with `SWEEP`, a sweep that has ended. */
export async function finished(more, options) {
  const product = await setup(options);
  return { ...product, prompt_id: idOf(await product.run(more?.sweep ? {} : SEED, more)) };
}

/** A run or sweep that stays running. The socket is silent, or the reply would depend on when a step was heard of. */
export async function held(more) {
  const product = await setup({ mock: { faults: { hold: true, socket: "silent" } } });
  const prompt_id = idOf(await product.run(more?.sweep ? {} : SEED, { ...more, await: false }));
  await until(() => product.mock.queue.running);
  return { ...product, prompt_id };
}

/** The mock's text-to-image workflow as `w.json` in the workspace. */
export async function withFile(options) {
  const product = await setup(options);
  product.put("w.json", product.mock.userData.text("workflows/text-to-image.json"));
  return { ...product, onFile: (tool, args) => product.call(tool, { workflow_ref: "w.json", ...args }) };
}

export async function onFile(tool, args) {
  return (await withFile()).onFile(tool, args);
}
