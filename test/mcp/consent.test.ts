// Asking the person through their MCP client.
import { expect, test } from "bun:test";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { connect, mockComfy, scratchEnv } from "../support/easel.ts";

async function paidRun(answer) {
  const mock = await mockComfy();
  const { client, call } = await connect(scratchEnv(mock.url), { capabilities: { elicitation: { form: {} } } });
  const asked = [];
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => asked.push(params.message) && answer);
  const { text } = await call("workflow_run", { workflow_ref: "template:default/api_dall_e_3", await: false });
  return { text, asked, queued: mock.submitted.length };
}

test.each([
  [true, 1],
  [false, 0],
])("the person sees the price, and their answer %p queues %d", async (approve, queued) => {
  expect(await paidRun({ action: "accept", content: { approve } })).toMatchObject({
    asked: [expect.stringContaining("$0.04")],
    queued,
  });
});

test("a client that declines by itself runs nothing, and the reply blames nobody and names the setting", async () => {
  const { text, queued } = await paidRun({ action: "decline" });
  expect(queued).toBe(0);
  expect(text).toContain("COMFYUI_MAX_SPEND_USD");
  expect(text).not.toContain("declined");
});
