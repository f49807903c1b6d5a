import { expect, test } from "bun:test";
import { join } from "node:path";
import { easel, mockComfy } from "../support/easel.ts";
import { describeShared, SHARED } from "../support/needs.ts";
import { REQUESTS } from "./requests.ts";

describeShared("searching the gallery", () => {
  test("a fitting template is among the first three for at least 36 of 40 requests", async () => {
    const mock = await mockComfy({
      objectInfo: join(SHARED, "corpus/object_info.core.json"),
      templates: join(SHARED, "corpus/templates/workflows"),
    });
    const { call } = await easel(mock.url);
    const misses = [];
    for (const [query, fitting] of REQUESTS) {
      const { data } = await call("discover_workflows", { query, source: "template", limit: 3 });
      const names = data.workflows.map((found) => found.workflow_ref.split("/")[1]);
      if (!names.some((name) => fitting.test(name))) misses.push(`${query}: ${names}`);
    }
    console.log(`${REQUESTS.length - misses.length} of ${REQUESTS.length} requests answered`, misses);
    expect(misses.length).toBeLessThanOrEqual(4);
  });
});
