// A download that stalls halfway until it is let go: the long work of these tests.

import { expect } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { HF, HF_PATH, published, safetensors, site } from "../provision/hub.ts";
import { until } from "../support/until.ts";

const BYTES = safetensors();
export const ARGS = { url: `${HF}/m.safetensors`, folder: "loras" };

export async function heldDownload({ env, caller, route } = {}) {
  const routes = { [`${HF_PATH}/m.safetensors`]: published(BYTES, { holdAt: [50_000], ...route }) };
  const s = await site(routes, env, { caller });
  const file = s.model("loras/m.safetensors");
  return {
    ...s,
    stalled: () => until(() => s.hub.transfers().length),
    // The download takes a dropped connection as its cue to resume.
    letGo: s.hub.hangUp,
    arrived: () => existsSync(file),
    expectWhole: () => expect(readFileSync(file)).toEqual(BYTES),
  };
}
