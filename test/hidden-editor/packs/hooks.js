// Rewrites the export: a node that only the editor knows is left out, and a marked node gets a follower.
// On its way it walks over every input, and fills in a wildcard.
import { app } from "../../scripts/app.js";

app.registerExtension({
  name: "test.hooks",
  registerCustomNodes() {
    class Sticker extends LiteGraph.LGraphNode {
      isVirtualNode = true;
    }
    LiteGraph.registerNodeType("Sticker", Sticker);
  },
  setup() {
    const { graphToPrompt } = app;
    app.graphToPrompt = async function (...given) {
      const exported = await graphToPrompt.apply(this, given);
      for (const [id, { class_type, inputs }] of Object.entries(exported.output)) {
        for (const [name, value] of Object.entries(inputs))
          if (name === "text" && value.includes?.("__colour__")) inputs[name] = value.replace("__colour__", "red");
        if (class_type === "GetsFollower")
          exported.output[`${id}.1`] = { class_type: inputs.text, inputs: { text: "added" } };
      }
      return exported;
    };
  },
});

app.registerExtension({
  name: "test.traces",
  beforeRegisterNodeDef({ prototype }, { name }) {
    if (name !== "Traces") return;
    const deep = (depth) => (depth > 0 ? deep(depth - 1) : new Error().stack);
    prototype.onConfigure = function () {
      this.widgets[0].value = `${deep(20).split("\n").length - 1} frames`;
    };
  },
});
