import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { applyOverrides } from "../../../src/workflow/parameters/index.ts";
import { setup } from "../../runs/setup.ts";
import { edit, refusal } from "../edit/apply.ts";
import { catalogue, nodeOf, twins } from "../edit/fixtures.ts";
import { chain, frame, panel, withRelay, withStyles } from "./fixtures.ts";

const switched = (document, overrides) => applyOverrides(document, catalogue, { overrides });
const modesOf = ({ nodes }) => nodes.slice(1, 5).map(({ mode = 0 }) => mode);
const modes = async (document, groups) => modesOf((await switched(document, { groups })).document);
const problem = async (document, groups) => (await switched(document, { groups })).problems[0]?.message;

test("a title matches without case, emoji, decoration or its step's number", async () => {
  for (const title of ["upscale", "Step 2: Upscale", "** UPSCALE **"])
    expect(await modes(chain(), { [title]: false })).toEqual([4, 0, 4, 0]);
});

test("titles that differ only in decoration are told apart when typed in full, and refused otherwise", async () => {
  const document = { ...chain(), groups: [frame("🔴 Pass", 2), frame("🔵 Pass", 3), frame("⭐", 5)] };
  expect(await modes(document, { "🔵 pass": false, "⭐": false })).toEqual([0, 4, 4, 4]);
  expect(await problem(document, { pass: false })).toContain('"🔴 Pass", "🔵 Pass"');
  expect(await problem(document, { "🌙": false })).toContain("There is no group");
});

test("every way to write it does the same", async () => {
  const forms = [
    { groups: { Upscale: false, "Style B": true } },
    { groups: "Upscale=off, Style B=ON" },
    { groups: '{"Upscale": false, "Style B": 1}' },
    { "groups.Upscale": "FALSE", "groups.Style B": "yes" },
  ];
  for (const form of forms) expect(modesOf((await switched(chain(), form)).document)).toEqual([4, 0, 0, 0]);
});

test("what cannot be followed is refused", async () => {
  expect(await problem(chain(), { Upscale: "maybe" })).toContain("takes true, false");
  expect(await problem(chain(), ["Upscale"])).toContain("Give titles and states");
  expect(await problem(chain(), { Upscale: true, upscale: false })).toContain("two states");
  expect(await problem(withStyles("max one"), { "Style A": true, "Style B": true })).toContain("only one of");
  expect(await problem(withStyles("always one"), { "Style A": false })).toContain("must be on");
});

test("a muter mutes, and a rule switches the rival off", async () => {
  expect(await modes(chain(panel(7, "Fast Groups Muter", { matchTitle: "^style" })), { "Style A": false })).toEqual([
    0, 2, 4, 0,
  ]);
  const { document, notes } = await switched(withStyles("always one"), { groups: { "style b": true } });
  expect([modesOf(document), notes[0].message]).toEqual([[0, 4, 0, 0], 'That also switched "Style A" off.']);
  expect(await modes(withStyles("always one"), { "Style A": false, "Style B": true })).toEqual([0, 4, 0, 0]);
});

test("relays and repeaters pass the change on, in an edit too", async () => {
  expect(await modes(withRelay(), { Upscale: false })).toEqual([4, 0, 4, 4]);
  expect(await modes(withRelay({ on_bypassed_inputs: "NOTHING" }), { Upscale: false })).toEqual([4, 0, 4, 0]);
  const { document, said } = await edit(withRelay(), { op: "set", node: "2", mode: "muted" });
  expect(modesOf(document)).toEqual([2, 0, 4, 2]);
  expect(said).toContain("also changed the mode of 9, 5");
});

test("edits keep to the rules, those of a panel of single nodes too", async () => {
  const on = await edit(withStyles("max one"), { op: "set", group: "style b", mode: "active" });
  expect(modesOf(on.document)).toEqual([0, 4, 0, 0]);
  const linked = chain(panel(7, "Fast Bypasser", { toggleRestriction: "always one" }, 3, 4));
  expect(modesOf((await edit(linked, { op: "set", node: "4", mode: "active" })).document)).toEqual([0, 4, 0, 0]);
  expect(await refusal(linked, { op: "set", node: "3", mode: "bypassed" })).toContain("must be on");
});

test("a group that is on keeps the groups within it off, and an inner one can differ from an outer one", async () => {
  const document = chain();
  document.groups.push(frame("All", 2, 5));
  expect(await modes(document, { All: true })).toEqual([0, 0, 4, 0]);
  expect(await modes(document, { "Style B": true, All: false })).toEqual([4, 4, 0, 4]);
});

test("switching one instance's group leaves the other instance of its subgraph alone", async () => {
  const document = twins();
  const [subgraph] = document.definitions.subgraphs;
  const { pos, size } = nodeOf(subgraph, 7);
  subgraph.groups = [{ title: "Avoid", bounding: [...pos, size[0], size[1]] }];
  const { prompt } = await switched(document, { groups: { "Avoid#2": "muted" } });
  expect(["12:7" in prompt, "13:7" in prompt]).toEqual([true, false]);
});

test('whatever is asked, "always one" leaves exactly one on or refuses', async () => {
  const asked = fc.dictionary(fc.constantFrom("Style A", "Style B", "Upscale"), fc.boolean());
  const holds = async (groups) => {
    const { problems, prompt } = await switched(withStyles("always one"), { groups });
    if (problems.length) return;
    const on = { Upscale: "2" in prompt, "Style A": "3" in prompt, "Style B": "4" in prompt };
    expect(on).toMatchObject({ ...groups });
    expect(on["Style A"]).not.toBe(on["Style B"]);
  };
  await fc.assert(fc.asyncProperty(asked, holds), { seed: 19, numRuns: 40 });
});

test("runs, sweeps and rows send the switched prompt, and other keys reach the nodes that came on", async () => {
  const { call, put, mock } = await setup();
  const workflow_ref = put("w.json", chain());
  const sent = async (args) => {
    await call("workflow_run", { workflow_ref, ...args });
    return mock.submitted
      .splice(0)
      .map(({ prompt }) => `${Object.keys(prompt).join("")} ${prompt[4]?.inputs.scale_by ?? ""}`.trim());
  };
  expect(await sent({ overrides: { groups: { "Style B": true }, "4.scale_by": 0.25 } })).toEqual(["123456 0.25"]);
  expect(await sent({ sweep: { "groups.Upscale": [true, false] } })).toEqual(["12356", "1356"]);
  expect(await sent({ sweep: { groups: [{ "Style A": false }, { Upscale: false }] } })).toEqual(["1256", "1356"]);
  expect((await sent({ rows: [{ groups: { Upscale: false } }, { groups: { "Style A": false } }] })).sort()).toEqual([
    "1256",
    "1356",
  ]);
  expect((await sent({ each: put("t.csv", "name,groups.Style A\na,off\nb,TRUE\n") })).sort()).toEqual([
    "12356",
    "1256",
  ]);
});
