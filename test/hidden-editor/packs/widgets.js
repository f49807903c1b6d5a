// Adds a widget ahead of the declared ones, so that every saved value is one place further on, and another in a timer.
import { app } from "../../scripts/app.js";

app.registerExtension({
  name: "test.widgets",
  nodeCreated(node) {
    if (node.comfyClass !== "AddsWidgets") return;
    node.addWidget("number", "extra", 1, null, { precision: 0 });
    node.widgets.unshift(node.widgets.pop());
    setTimeout(() => node.addWidget("text", "late", "set in a timer", null), 50);
  },
});
