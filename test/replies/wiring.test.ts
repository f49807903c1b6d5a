import { snapshots } from "../support/replies.ts";
import { onFile } from "./setup.ts";

snapshots({
  "connect_nodes: linked": () => onFile("connect_nodes", { source: "6", target: "3.negative" }),
  "connect_nodes: types that do not fit": () => onFile("connect_nodes", { source: "5", target: "9" }),
  "connect_nodes: an unknown port": () => onFile("connect_nodes", { source: "6", target: "3.negatve" }),
  "insert_node: a LoRA": () =>
    onFile("insert_node", { node_class: "LoraLoader", values: { lora_name: "ink.safetensors" } }),
  "insert_node: an unknown class": () => onFile("insert_node", { node_class: "LoraLoadr" }),
  "remove_node: the run would then fail": () => onFile("remove_node", { node: "5" }),
  "remove_node: a name that fits two": () => onFile("remove_node", { node: "CLIPTextEncode" }),
  "list_connections: all": () => onFile("list_connections"),
  "list_connections: one node": () => onFile("list_connections", { node: "3" }),
  "list_connections: a page with the layout": () => onFile("list_connections", { layout: true, limit: 2, offset: 1 }),
  "list_connections: an unknown node": () => onFile("list_connections", { node: "99" }),
});
