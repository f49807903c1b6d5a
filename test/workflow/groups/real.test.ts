// Each toggle of rgthree's panels, clicked in a real editor: the same nodes must be on, with the same links.
import { expect, test } from "bun:test";
import { sha256 } from "../../../src/base/hash.ts";
import { catalogueOf } from "../../../src/workflow/catalogue.ts";
import { compile } from "../../../src/workflow/compile/index.ts";
import { Switchboard } from "../../../src/workflow/groups/switchboard.ts";
import { parseWorkflow } from "../../../src/workflow/read.ts";
import { View } from "../../../src/workflow/view.ts";
import { CHROMIUM, openRealEditor } from "../../support/editor.ts";
import { describeIf, describeShared, REAL_URL as url } from "../../support/needs.ts";
import { corpus } from "../edit/corpus.ts";
import { withRelay, withStyles } from "./fixtures.ts";

const scripts = url ? await (await fetch(`${url}/extensions`)).json() : [];

/** Runs in the page. */
async function clickEach({ document }) {
  const { app } = window;
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  // rgthree remembers groups for a moment, and would bind the new toggles to those of the last workflow.
  app.graph.clear();
  await pause(600);
  await app.loadGraphData(document, true, false, null, { skipAssetScans: true, silentAssetErrors: true });
  app.canvas.draw(true, true);
  const { nodes, groups } = app.graph;
  const panels = nodes.filter(({ type }) => /^Fast Groups/.test(type));
  const everyNode = [app.graph, ...app.graph.subgraphs.values()].flatMap((graph) => graph.nodes);
  const saved = everyNode.map(({ mode }) => mode);
  const rowsOf = (panel) => (panel.widgets ?? []).filter(({ group }) => groups.includes(group));
  // The panels find their groups on a timer.
  for (let tries = 0; tries < 40 && !panels.every((panel) => rowsOf(panel).length); tries++) await pause(50);
  const clicks = [];
  for (const panel of panels) {
    for (const row of rowsOf(panel)) {
      row.doModeChange();
      // What a relay does every half second.
      for (const node of nodes) if (node.type.startsWith("Mute / Bypass Relay")) node.stabilize();
      const { output } = await app.graphToPrompt();
      const modes = Object.fromEntries(nodes.map(({ id, mode }) => [id, mode]));
      clicks.push({ group: groups.indexOf(row.group), on: row.toggled, modes, output });
      for (const [at, node] of everyNode.entries()) node.mode = saved[at];
    }
  }
  return JSON.parse(JSON.stringify(clicks));
}

/** Each node with all that feeds it. Ids inside subgraphs are left out, since the editor renumbers those that clash. */
function wiringOf(prompt, catalogue) {
  const known = new Map();
  const describe = (id) => {
    const { class_type, inputs } = prompt[id];
    const links = Object.entries(inputs).filter(([, value]) => Array.isArray(value) && value[0] in prompt);
    if (!known.has(id)) {
      // Bypassing a group can close a loop.
      known.set(id, "loop");
      const fed = links.map(([name, [from, slot]]) => `${name}<${describe(from)}.${slot}`).sort();
      known.set(
        id,
        `${id.includes(":") ? "inner" : id}/${catalogue.has(class_type) ? class_type : "?"}/${sha256(fed.join()).slice(0, 8)}`,
      );
    }
    return known.get(id);
  };
  return Object.keys(prompt)
    .sort()
    .map(describe)
    .sort()
    .map((text, at, all) => `${text}#${at - all.indexOf(text)}`);
}

describeShared("rgthree's workflows", () => {
  const hasPack = scripts.some((path) => path.includes("fast_groups_muter"));
  describeIf(hasPack && CHROMIUM, "Chromium and a real ComfyUI with rgthree", { optionalInCi: true })(
    "in the editor",
    () => {
      test("switching a group does what a click on its toggle does", async () => {
        const catalogue = catalogueOf(await (await fetch(`${url}/object_info`)).json());
        const page = await openRealEditor(url);
        // An old Impact Pack throws on loading any video workflow, which has no bearing on groups.
        await page.route(/comboBoolMigration/, (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
        await page.reload();
        await page.waitForFunction(() => window.app?.extensionManager?.workflow?.activeWorkflow, null, {
          timeout: 300_000,
        });
        const made = [withStyles("max one"), withRelay(), withRelay({ on_bypassed_inputs: "MUTE" })];
        const subjects = [
          ...made.map((document, at) => ({ name: `made ${at}`, document })),
          ...corpus("community")
            .filter(({ text }) => text.includes('"Fast Groups '))
            .map(({ name, text }) => ({ name, document: parseWorkflow(text).document })),
        ];
        const wrong = [];
        let count = 0;
        for (const subject of subjects) {
          const clicks = await page.evaluate(clickEach, subject);
          const { panels } = new Switchboard(new View(subject.document, catalogue));
          const listed = panels.flatMap(({ sections }) =>
            sections.flatMap(({ group, scope, title }) => (group && !scope.outer ? title : [])),
          );
          const clicked = clicks.map(({ group }) => subject.document.groups[group].title);
          const unmatched = [...new Set(listed).symmetricDifference(new Set(clicked))];
          if (unmatched.length) wrong.push(`${subject.name}: only one side has a toggle for ${unmatched}`);
          for (const { group, on, modes, output } of clicks) {
            const document = structuredClone(subject.document);
            const board = new Switchboard(new View(document, catalogue));
            const section = board.sections[group];
            board.flip([{ section, to: on }]);
            const ours = wiringOf(compile(document, catalogue).prompt, catalogue);
            // The editor leaves an old group node unexpanded if a class in it is not installed. Then only modes compare.
            const isWhole = !document.nodes.some(({ id, type }) => /^workflow[>/]/.test(type) && id in output);
            const apart = [
              ...document.nodes.flatMap(({ id, mode = 0 }) =>
                (modes[id] ?? mode) === mode ? [] : `the mode of ${id}`,
              ),
              ...(isWhole ? new Set(ours).symmetricDifference(new Set(wiringOf(output, catalogue))) : []),
            ];
            if (apart.length) wrong.push(`${subject.name}, ${section.title} ${on}: ${apart.join(" ")}`);
            count++;
          }
          console.log(
            `${subject.name}: ${clicks.length} clicks`,
            wrong.filter((line) => line.startsWith(subject.name)).join("\n"),
          );
        }
        console.log(`Groups: ${count} clicks in ${subjects.length} workflows, ${wrong.length} wrong`);
        expect(wrong).toEqual([]);
        expect(count).toBeGreaterThan(subjects.length);
      }, 1_800_000);
    },
  );
});
