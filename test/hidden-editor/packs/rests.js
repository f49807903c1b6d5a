// Does nothing from the start of a load to its end, as Use Everywhere does.
import { app } from "../../scripts/app.js";

let loads = 0;

app.registerExtension({
  name: "test.rests",
  beforeConfigureGraph: () => loads++,
  afterConfigureGraph: () => loads--,
  nodeCreated(node) {
    if (node.comfyClass !== "Rests") return;
    const [widget] = node.widgets;
    widget.serializeValue = () => (loads > 0 ? widget.value : `${widget.value} awake`);
  },
});
