// A mock set up like the server that the recordings come from, and a way to compare the two.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson, stringifyJson } from "../../src/base/json.ts";
import { mockComfy } from "../support/easel.ts";
import { SHARED } from "../support/needs.ts";

export function recording(path) {
  return parseJson(readFileSync(join(SHARED, "recordings", path), "utf8"));
}

export async function recordedServer() {
  const mock = await mockComfy({ objectInfo: join(SHARED, "corpus/object_info.core.json") });
  const filter = (more, hidden) => ({ input: { required: { image: ["IMAGE"], ...more }, hidden }, output: ["IMAGE"] });
  mock.nodes.add("ExampleSlow", filter({ steps: ["INT", { default: 10, min: 1, max: 1000 }] }, {}));
  mock.nodes.add("ExampleHiddenKey", filter({}, { api_key: "API_KEY_COMFY_ORG" }), () => {
    throw new Error("example failure");
  });
  mock.nodes.add("ExampleNaN", { input: { required: { value: ["FLOAT"] } }, output_node: true }, () => ({
    ui: { value: [Number.NaN] },
  }));
  mock.replacements.T2IAdapterLoader = recording("http/discovery.json").find(
    ({ name }) => name === "node replacements",
  ).response.body.T2IAdapterLoader;
  mock.userData.files.clear();
  mock.userData.folders.clear();
  return mock;
}

/** Keys whose values differ from one run or machine to the next. Their presence and type are still compared. */
const VOLATILE = /^(timestamp|\w+_time|modified|created|traceback|number|priority|t|m)$/;

export function comparable(value) {
  const text = stringifyJson(value ?? null)
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "ID")
    .replace(/(_temp_[a-z]+)?_\d{5}(?=_?\.)/g, "_N")
    .replace(/\[-?\d+,"ID"/g, '[0,"ID"');
  return JSON.parse(text, (key, item) => {
    if (key === "is_changed") return undefined;
    // Lists of node ids come from Python sets, in no fixed order.
    if (Array.isArray(item) && item.every((id) => typeof id === "string" && /^[\d:]+$/.test(id)))
      return item.toSorted();
    return VOLATILE.test(key) ? typeof item : item;
  });
}
