import { expect, test } from "bun:test";
import { LIMITS } from "../../src/base/limits.ts";
import { resultOf } from "../../src/mcp/result.ts";

const picture = (bytes) => ({ data: new Uint8Array(bytes), mimeType: "image/jpeg" });

test.each([
  ["data", { text: "Dry run", data: { runs: 1, prompt: "ж".repeat(500_000) } }, "left out: the data's prompt.", 1],
  ["pictures", { text: "Done", data: { runs: 1 }, images: [picture(4e5), picture(4e5)] }, "left out: picture 2.", 2],
  ["text", { text: '"\n😀'.repeat(500_000) }, "… (cut short)", 1],
])("a reply with too much %s keeps within the limit, and says what it lacks", (_what, reply, ending, parts) => {
  const result = resultOf(reply, true);
  expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(LIMITS.replyBytes);
  expect(result.content[0].text).toEndWith(ending);
  expect([result.content.length, result.structuredContent]).toEqual([parts, reply.data && { runs: 1 }]);
});
