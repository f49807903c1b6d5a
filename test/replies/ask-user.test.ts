import { scriptedTab, withBridge } from "../support/plugins.ts";
import { snapshots } from "../support/replies.ts";

const QUESTION = { question: "Which one?", choices: ["left", "right"] };

async function ask(answer, args = QUESTION) {
  const { call, mock } = await withBridge();
  await scriptedTab(mock, { ask: () => ({ hidden: false }), answer: () => answer });
  return call("ask_user", args);
}

snapshots({
  answered: () => ask({ state: "answered", answer: "left" }),
  dismissed: () => ask({ state: "dismissed" }),
  "still waiting": () => ask({ state: "waiting" }, { ...QUESTION, timeout: 0 }),
  "forgotten by the tab": () => ask({ state: "unknown" }),
  "no question": () => ask({}, {}),
  "choices and yes_no": () => ask({}, { ...QUESTION, yes_no: true }),
  "no tab": async () => (await withBridge()).call("ask_user", QUESTION),
});
