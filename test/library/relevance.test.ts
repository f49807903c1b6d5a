import { beforeAll, expect, test } from "bun:test";
import { join } from "node:path";
import { libraryOf } from "../../src/features/library/search/library.ts";
import { galleryEntries } from "../../src/features/library/search/published.ts";
import { Ranker } from "../../src/features/library/search/rank.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { describeShared, SHARED } from "../support/needs.ts";
import { EVERYDAY } from "./everyday-requests.ts";
import { CHECKING, TUNING } from "./more-requests.ts";
import { REQUESTS } from "./requests.ts";
import { UNSEEN_REQUESTS } from "./unseen-requests.ts";

describeShared("searching the gallery", () => {
  const templates = join(SHARED, "corpus/templates/workflows");
  const ranker = new Ranker();
  let entries = [];
  beforeAll(async () => {
    const read = (name) => Bun.file(join(templates, name)).json();
    entries = galleryEntries(await read("index.json"), await read("index.mcp.json"));
    ranker.update(entries);
  });
  const firstThree = (query) =>
    ranker
      .rank(query, () => true)
      .slice(0, 3)
      .map(({ entry }) => entry.ref.split("/")[1]);

  test.each([
    ["first", REQUESTS],
    ["unseen", UNSEEN_REQUESTS],
  ])(
    "once checked against the server, a fitting template is in the first three for 90% of the %s requests",
    async (_, requests) => {
      const mock = await mockComfy({ objectInfo: join(SHARED, "corpus/object_info.core.json"), templates });
      const { call } = await easel(mock.url);
      const misses = [];
      for (const [query, fitting] of requests) {
        const { data } = await call("discover_workflows", { query, source: "template", limit: 3 });
        const names = data.workflows.map((found) => found.workflow_ref.split("/")[1]);
        if (!names.some((name) => fitting.test(name))) misses.push(`${query}: ${names}`);
      }
      expect(misses.slice(requests.length / 10)).toEqual([]);
    },
  );

  test.each([
    ["tuning", TUNING],
    ["checking", CHECKING],
    ["everyday", EVERYDAY],
  ])("a fitting template is ranked in the first three for 85% of the %s requests", (_, requests) => {
    const answered = requests.filter(([query, fitting]) => firstThree(query).some((name) => fitting.test(name)));
    expect(answered.length / requests.length).toBeGreaterThanOrEqual(0.85);
  });

  test("a glance at a template finds the same missing models as the whole check", async () => {
    const mock = await mockComfy({ objectInfo: join(SHARED, "corpus/object_info.core.json"), templates });
    const { context } = await easel(mock.url);
    const { glances, readiness } = libraryOf(context);
    const lacking = await glances.lacking(entries, context, 0);
    expect(lacking.size).toBeGreaterThan(150);
    for (const [entry, { missingModels, cost }] of await readiness.of([...lacking.keys()], context, 0)) {
      const glanced = lacking.get(entry).missingModels.toSorted();
      expect([entry.ref, glanced, "local"]).toEqual([entry.ref, missingModels.toSorted(), cost.runtime]);
    }
  });

  test("nearly every template is found by its title", () => {
    const found = entries.filter(({ title, ref }) => firstThree(title).includes(ref.split("/")[1]));
    expect(found.length / entries.length).toBeGreaterThan(0.98);
  });

  test("a plain word does not find a model that has it in its name", () => {
    for (const query of ["cut my cat out of the photo", "a picture of a happy horse"])
      expect(firstThree(query).join()).not.toMatch(/happyhorse|^image_longcat/);
  });

  test("a misspelt word is understood, and words that mean nothing match nothing", () => {
    expect(firstThree("upscael")[0]).toMatch(/upscale/);
    for (const query of ["zzqx", "zzqx qqzv xxkq", "нарисуй рыжую лису"]) expect(firstThree(query)).toEqual([]);
  });
});
