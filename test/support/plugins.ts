// Mocks of ComfyUI that have Manager or the bridge node.
import { bridgePlugin } from "../../src/mock/bridge.ts";
import { mockManager } from "../../src/mock/manager.ts";
import { easel, mockComfy } from "./easel.ts";
import { mockRegistry } from "./registry.ts";
import { later } from "./scratch.ts";

export const GLOW = { input: { required: { radius: ["INT", { default: 3 }] } }, output_node: true };

/** A server that lacks the node of `server:glowing`. Manager and the Registry both know its node pack, `glow`. */
export async function withManager({ manager: options, env, caller } = {}) {
  const packs = [{ id: "glow", repository: "acme/glow", classes: { Glow: GLOW } }];
  const manager = mockManager({ dialect: "v4", packs, ...options });
  const mock = await mockComfy({ plugins: [manager.plugin] });
  const graph = { 1: { class_type: "Glow", inputs: { radius: 3 }, _meta: { cnr_id: "glow", ver: "1.0.0" } } };
  mock.userData.write("workflows/glowing.json", JSON.stringify(graph));
  const registry = mockRegistry([{ id: "glow", versions: [{ version: "1.0.0", classes: ["Glow"] }] }]);
  return { ...(await easel(mock.url, { COMFYUI_REGISTRY_URL: registry.url, ...env }, caller)), mock, manager };
}

/** A server with the bridge node, and as yet no tab. */
export async function withBridge({ bridge, env } = {}) {
  const token = "a-token-for-the-bridge";
  const mock = await mockComfy({ plugins: [await bridgePlugin({ token, ...bridge })] });
  return { ...(await easel(mock.url, { COMFYUI_BRIDGE_TOKEN: token, ...env })), mock };
}

/** Stands in for a browser tab. `methods` gives the result of each of the page's methods from its parameters. */
export async function scriptedTab({ url }, methods) {
  const post = (route, body) => fetch(`${url}/comfy_easel/${route}`, { method: "POST", body: JSON.stringify(body) });
  const socket = new WebSocket(`${url.replace("http", "ws")}/ws?clientId=scripted`);
  later(() => socket.close());
  socket.addEventListener("message", async (message) => {
    const { type, data } = JSON.parse(message.data);
    if (type !== "comfy_easel.request") return;
    const method = methods[data.method];
    const outcome = method ? { result: await method(data.params) } : { fault: `no method ${data.method}` };
    // The mock may have closed with its test.
    await post(`reply/${data.nonce}`, outcome).catch(() => {});
  });
  await new Promise((resolve) => socket.addEventListener("message", resolve));
  await post("hello", { client_id: "scripted" });
}
