// Keeps a list in step with a text, as LoRA Manager does, and makes one value out of another as it is sent.
import { app } from "../../scripts/app.js";

app.registerExtension({
  name: "test.computes",
  nodeCreated(node) {
    const widget = (name) => node.widgets.find((other) => other.name === name);
    if (node.comfyClass === "FollowsText") {
      widget("text").callback = (text) => {
        widget("names").value = Array.from(text.matchAll(/<(\w+)>/g), (match) => match[1]).join("+");
      };
    }
    if (node.comfyClass === "Doubles") widget("twice").serializeValue = () => widget("count").value * 2;
    if (node.comfyClass === "Stubborn") widget("text").serializeValue = () => "mine";
  },
});

app.registerExtension({
  name: "test.substitutes",
  loadedGraphNode({ comfyClass, widgets }) {
    if (comfyClass === "Substitutes") [widgets[0].value] = widgets[0].options.values;
  },
});
