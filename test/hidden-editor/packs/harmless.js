// Changes only how its node looks.
import { app } from "../../scripts/app.js";

app.registerExtension({
  name: "test.harmless",
  nodeCreated(node) {
    if (node.comfyClass === "Coloured") node.color = "#335";
  },
});
