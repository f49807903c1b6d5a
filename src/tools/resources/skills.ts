// The bundled skills.
import { listSkills } from "../../bundled/index.ts";
import type { ResourceKind } from "./resource.ts";

const mimeType = "text/markdown";
const uriOf = (name: string): string => `skill://${name}/SKILL.md`;

export default {
  list: async () =>
    (await listSkills()).map(({ name, description }) => ({ uri: uriOf(name), name, description, mimeType })),
  async read(uri) {
    const skill = (await listSkills()).find(({ name }) => uriOf(name) === uri);
    return skill && { uri, mimeType, text: skill.text };
  },
} satisfies ResourceKind;
