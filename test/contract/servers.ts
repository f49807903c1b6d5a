// The contract holds for the mock and for the real ComfyUI in COMFYUI_TEST_URL. Others may be using that one, so
// no test clears its queue or history or interrupts without an id, and every name is new.

import { describe } from "bun:test";
import { randomInt } from "node:crypto";
import { mockComfy } from "../support/easel.ts";
import { describeReal, REAL_URL } from "../support/needs.ts";
import { flatImage, wire } from "../support/wire.ts";

export const FOLDER = "comfy-easel-contract";

export function describeBoth(topic, suite) {
  describe(`the mock: ${topic}`, () => suite(async () => wire((await mockComfy()).url)));
  describeReal(`a real ComfyUI: ${topic}`, () => suite(async () => wire(REAL_URL)));
}

/** In a colour that no earlier job has left in the cache. */
export function freshImage(inputs = {}) {
  return flatImage({ color: randomInt(0xffffff), ...inputs }, `${FOLDER}/image`);
}
