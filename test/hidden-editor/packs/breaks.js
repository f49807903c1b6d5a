// Breaks the load of any workflow that has one of its nodes.
import { app } from "../../scripts/app.js";

app.registerExtension({
  name: "test.breaks",
  beforeRegisterNodeDef({ prototype }, { name }) {
    if (name === "Throws") {
      prototype.onConfigure = () => {
        throw new Error("this pack is broken");
      };
    }
    if (name === "Hangs") {
      prototype.onConfigure = () => {
        for (;;);
      };
    }
  },
});
