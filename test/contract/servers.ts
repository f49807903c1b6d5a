// The contract holds for the mock and for the real ComfyUI in COMFYUI_TEST_URL. Others may be using that one, so
// no test clears its queue or history or interrupts without an id, and every name is new.

import { describe } from "bun:test";
import { randomInt } from "node:crypto";
import { featuresOf } from "../../src/mock/options.ts";
import { mockComfy } from "../support/easel.ts";
import { describeReal, REAL_URL } from "../support/needs.ts";
import { flatImage, wire } from "../support/wire.ts";

export const FOLDER = "comfy-easel-contract";

/** The oldest ComfyUI that we support. */
export const OLDEST = "0.3.64";

/** `has` says what the mock takes this version to have, so a real server that differs fails the suite. */
async function reach(url) {
  const api = wire(url);
  const version = (await api.get("/system_stats")).body.system.comfyui_version;
  return { ...api, url, version, has: featuresOf(version) };
}

export function describeBoth(topic, suite) {
  describe(`the mock: ${topic}`, () => suite(async () => reach((await mockComfy()).url)));
  describe(`the mock of ${OLDEST}: ${topic}`, () =>
    suite(async () => reach((await mockComfy({ version: OLDEST })).url)));
  describeReal(`a real ComfyUI: ${topic}`, () => suite(() => reach(REAL_URL)));
}

/** In a colour that no earlier job has left in the cache. */
export function freshImage(inputs = {}) {
  return flatImage({ color: randomInt(0xffffff), ...inputs }, `${FOLDER}/image`);
}
