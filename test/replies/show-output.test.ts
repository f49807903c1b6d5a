import { wav } from "../support/pictures.ts";
import { snapshots } from "../support/replies.ts";
import { colourImage, failing, finished, held, once, saved, setup } from "./setup.ts";

const show = ({ call, prompt_id }, more) => call("show_output", { prompt_id, ...more });

snapshots({
  "no runs yet": () => once("show_output"),
  "recent runs": async () => (await finished()).call("show_output"),
  "a picture": async () => show(await finished()),
  "a crop": async () => show(await finished(), { crop: [8, 8, 16, 16] }),
  "a crop outside the picture": async () => show(await finished(), { crop: [800, 8, 16, 16] }),
  "a batch": async () => {
    const { call, runGraph } = await setup();
    return show({ call, ...(await runGraph({ 1: colourImage(0, 3), 2: saved("1") })).data });
  },
  "a file of the server": async () => (await finished()).call("show_output", { filename: "ComfyUI_00001_.png" }),
  "a sound": async () => {
    const { call, mock } = await setup();
    mock.files.output.write("tone.wav", wav(2));
    return call("show_output", { filename: "tone.wav" });
  },
  "a file that the run did not make": async () => show(await finished(), { filename: "other.png" }),
  "a run that failed": async () => show(await finished({}, failing())),
  "a search": async () => (await finished()).call("show_output", { query: "workflow:text-to-image" }),
  "a search that finds nothing": () => once("show_output", { query: "fox" }),
  "two results compared": async () => {
    const product = await finished();
    await product.run({ seed: 8 });
    return show(product, { compare_to: "last" });
  },
  "a run that has not ended": async () => show(await held()),
});
