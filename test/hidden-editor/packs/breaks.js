// Breaks the load of any workflow that has one of its nodes but `Marks`, which it fails from then on.
import { app } from "../../scripts/app.js";

let isBusy = false;

app.registerExtension({
  name: "test.breaks",
  beforeRegisterNodeDef({ prototype }, { name }) {
    if (name === "Throws") {
      prototype.onConfigure = () => {
        isBusy = true;
        throw new Error("this pack is broken");
      };
    }
    if (name === "Marks") {
      prototype.onConfigure = function () {
        if (!isBusy) this.widgets[0].value += "!";
      };
    }
    if (name === "Wrecks") {
      prototype.onConfigure = function () {
        this.computeSize = () => {
          throw new Error("this pack stops the editor");
        };
      };
    }
    if (name === "Hangs") {
      prototype.onConfigure = () => {
        for (;;);
      };
    }
  },
});
