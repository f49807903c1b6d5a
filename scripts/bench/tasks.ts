// Calls and bytes for each everyday task. With --show, the replies too.
import { head, row } from "./support/measure.ts";
import { overStdio } from "./support/session.ts";
import { comfyUrl, freshHome } from "./support/stage.ts";
import { furnish, TASKS } from "./support/tasks.ts";

const url = await comfyUrl();
const env = freshHome({ COMFYUI_SERVER_URL: url });
const scene = { checkpoint: await furnish(url), workspace: env.PWD };
const session = await overStdio(env);

head("Task", "Calls", "Bytes", "Budget", "Pictures", "Refused");
for (const { name, maxBytes, calls } of TASKS) {
  const total = { calls: 0, bytes: 0, pictures: 0, refused: 0 };
  for (const [tool, args] of calls(scene)) {
    const { text, pictures, isError } = await session.call(`comfyui_${tool}`, args);
    if (process.argv.includes("--show")) console.log(`\n${tool} ${JSON.stringify(args)}\n${text}\n`);
    total.calls++;
    total.bytes += Buffer.byteLength(JSON.stringify(args) + text);
    total.pictures += pictures;
    total.refused += Number(isError);
  }
  row(name, `${total.calls}`, total.bytes, maxBytes ?? "", `${total.pictures}`, `${total.refused}`);
}
process.exit();
