// A node pack with the habits that make real ones hard to drive.

export const SCRIPTS = {
  "/extensions/habits/habits.js": `
    import { api } from "../../scripts/api.js";
    import { app } from "../../scripts/app.js";
    app.registerExtension({
      name: "habits",
      nodeCreated(node) {
        if (node.comfyClass !== "Stubborn") return;
        const [level, made] = node.widgets;
        level.callback = () => { level.value = 1; };
        node.onConnectOutput = () => false;
        made.serializeValue = () => "made in the page";
      },
      async beforeConfigureGraph() {
        window.loadBegins?.resolve();
        await window.loadMayEnd?.promise;
      },
      registerCustomNodes() {
        LiteGraph.registerNodeType("Sticker", class extends LGraphNode { isVirtualNode = true; });
      },
      setup() {
        const { queuePrompt } = api;
        api.queuePrompt = function (number, prompt, ...rest) {
          window.rewrite?.(prompt.output);
          return queuePrompt.call(this, number, prompt, ...rest);
        };
      },
    });`,
  "/extensions/broken/broken.js": `throw new Error("this pack is out of date");`,
};

export function installPack(mock) {
  const required = { level: ["INT", { default: 1, min: 0, max: 9 }], made: ["STRING", { default: "" }] };
  mock.nodes.add("Stubborn", { input: { required }, output: ["INT"] });
}
