import { snapshots } from "../support/replies.ts";
import { once } from "./setup.ts";

snapshots({
  "one class": () => once("inspect_node", { node_class: "LoraLoader" }),
  "its choices, filtered": () => once("inspect_node", { node_class: "KSampler", query: "euler" }),
  "a search by words": () => once("inspect_node", { query: "checkpoint" }),
  "a search by ports": () => once("inspect_node", { input_type: "LATENT", output_type: "IMAGE" }),
  "no match": () => once("inspect_node", { query: "zebra" }),
  "an unknown class": () => once("inspect_node", { node_class: "KSamplr" }),
});
