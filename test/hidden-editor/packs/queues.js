// Acts only when Run is pressed, where a plain export does not reach.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";

app.registerExtension({
  name: "test.queues",
  setup() {
    api.fetchApi("/settings/test.queues", { method: "POST", body: "true" });
    new WebSocket(`ws://${location.host}/ws`);
    const { queuePrompt } = api;
    api.queuePrompt = async function (number, { output, workflow }, ...rest) {
      for (const { class_type, inputs } of Object.values(output)) {
        if (class_type === "Shouts") {
          inputs.text = inputs.text.toUpperCase();
          workflow.shouted = true;
        }
        if (class_type === "Draws") inputs.text = String(Math.random());
        if (class_type === "Posts") inputs.text = await (await api.fetchApi("/next", { method: "POST" })).text();
        if (class_type === "Uploads") await api.fetchApi("/upload/image", { method: "POST", body: new FormData() });
      }
      return queuePrompt.call(this, number, { output, workflow }, ...rest);
    };
  },
});
