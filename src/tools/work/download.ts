import { downloadModel } from "../../features/models/download/index.ts";
import { describeDownloaded } from "../wording/download.ts";
import { defineTask } from "./tasks.ts";

export default defineTask({
  name: "download",
  tool: "download_model",
  idArgument: "id",
  perform: downloadModel,
  word(model, { comfy }) {
    // The worker has changed the loaders' choices, which this process has cached.
    comfy.catalogue.forget();
    return { text: describeDownloaded(model), data: model };
  },
});
