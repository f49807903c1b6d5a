import { snapshots } from "../support/replies.ts";
import { finished, once, setup, solid } from "./setup.ts";

async function upload(name, content, more) {
  const { call, put } = await setup();
  return call("upload_image", { file_path: put(name, content), ...more });
}

snapshots({
  "a file": () => upload("cat.png", solid([1, 2, 3])),
  "into a subfolder": () => upload("cat.png", solid([1, 2, 3]), { subfolder: "pets", filename: "tom.png" }),
  "a name that is taken": () => upload("example.png", solid([1, 2, 3])),
  "a run's output": async () => {
    const { call, prompt_id } = await finished();
    return call("upload_image", { prompt_id });
  },
  "a file that is no media": () => upload("notes.png", "some words"),
  "a file outside the allowed folders": () => upload("../cat.png", solid([1, 2, 3])),
  "an absent file": () => once("upload_image", { file_path: "absent.png" }),
  "nothing to upload": () => once("upload_image"),
});
