// Calls and bytes for each everyday task. With --show, the replies too.
import { head, row } from "./support/measure.ts";
import { overStdio } from "./support/session.ts";
import { comfyUrl, freshHome } from "./support/stage.ts";
import { furnish, type Scene, TASKS } from "./support/tasks.ts";

const url = await comfyUrl();
const stateFolder = freshHome().HOME;
const env = freshHome({ COMFYUI_SERVER_URL: url, COMFYUI_STATE_DIR: stateFolder });
const scene: Scene = { checkpoint: await furnish(url), workspace: env.PWD, stateFolder };
const session = await overStdio(env);

head("Task", "Calls", "Bytes", "Budget", "Pictures", "Refused");
for (const { name, maxBytes, calls } of TASKS) {
  const total = { calls: 0, bytes: 0, pictures: 0, refused: 0 };
  for (const [tool, args] of calls(scene)) {
    const { text, pictures, isError } = await session.call(`comfyui_${tool}`, args);
    if (process.argv.includes("--show")) console.log(`\n${tool} ${JSON.stringify(args)}\n${text}\n`);
    scene.reply = text;
    total.calls++;
    total.bytes += Buffer.byteLength(JSON.stringify(args) + text);
    total.pictures += pictures;
    total.refused += Number(isError);
  }
  row(name, `${total.calls}`, total.bytes, maxBytes ?? "", `${total.pictures}`, `${total.refused}`);
}
process.exit();
