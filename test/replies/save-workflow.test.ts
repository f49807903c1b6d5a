import { snapshots } from "../support/replies.ts";
import { once, TEXT_TO_IMAGE, withFile } from "./setup.ts";

const save = async (args) => (await withFile()).call("save_workflow", { workflow_ref: TEXT_TO_IMAGE, ...args });

snapshots({
  "as an API file": () => save({ output_file_name: "copy.json", overrides: { steps: 5, seed: 7 } }),
  "as an editor file": () => save({ output_file_name: "copy.json", format: "ui" }),
  "on the server": () => save({ output_file_name: "server:copy", set: ["steps=5"] }),
  "over a file": () => save({ output_file_name: "w.json", format: "ui", overwrite: true, set: ["steps=5"] }),
  "a name that is taken": () => save({ output_file_name: "w.json" }),
  "outside the workspace": () => save({ output_file_name: "../copy.json" }),
  "an unknown override": () => save({ output_file_name: "copy.json", set: ["stpes=5"] }),
  "no workflow": () => once("save_workflow"),
});
