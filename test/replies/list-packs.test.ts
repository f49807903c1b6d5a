import { withManager } from "../support/plugins.ts";
import { AGREES, outline, snapshots } from "../support/replies.ts";
import { once, setup, TEXT_TO_IMAGE } from "./setup.ts";

const GLOWING = { workflow_ref: "server:glowing" };
const act = (action, args) => once("list_packs", { action, ...args });
const managed = async (action, args, options) => (await withManager(options)).call("list_packs", { action, ...args });

snapshots({
  list: async () => outline(await act("list"), 1),
  read_workflow: async () => {
    const reply = await act("read_workflow", { name: "z-image-turbo" });
    const keys = (value) => Object.keys(value ?? {}).sort();
    return { ...reply, text: `JSON with ${keys(JSON.parse(reply.text))}`, data: keys(reply.data) };
  },
  "read_workflow: an unknown pack": async () => outline(await act("read_workflow", { name: "z-image-trubo" })),
  list_templates: async () => {
    const { call, mock } = await setup();
    mock.packTemplates.write("glow/soft light.json", mock.userData.text("workflows/text-to-image.json"));
    return call("list_packs", { action: "list_templates" });
  },
  "check_runtime: free": () => act("check_runtime", { workflow_ref: TEXT_TO_IMAGE }),
  "check_runtime: paid": () => act("check_runtime", { workflow_ref: "template:default/api_dall_e_3" }),
  "check_runtime: unknown": () => managed("check_runtime", GLOWING),
  "extract_deps: none": () => act("extract_deps", { workflow_ref: TEXT_TO_IMAGE }),
  "extract_deps: one is missing": () => managed("extract_deps", GLOWING),
  "install_deps: the plan": () => managed("install_deps", GLOWING),
  "install_deps: done": () => managed("install_deps", GLOWING, { caller: AGREES }),
  skill_list: async () => outline(await act("skill_list"), 1),
  skill_read: async () => {
    const [{ name }] = (await act("skill_list")).data.skills;
    return outline(await act("skill_read", { name }), 1);
  },
  "skill_read: no name": () => act("skill_read"),
  generate_skill: () => managed("generate_skill", { source: "glow" }),
  "generate_skill: into a folder that needs consent": () =>
    managed("generate_skill", { source: "glow", install_in: "../skills" }),
  "generate_skill: an unknown node pack": () => managed("generate_skill", { source: "absent" }),
});
