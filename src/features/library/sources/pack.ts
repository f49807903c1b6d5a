// `pack:<name>`: a workflow bundled with the program. Its guide is the skill that its manifest names.
import { readPack, readSkill } from "../../../bundled/index.ts";
import { type Opened, parseFrom } from "../../../services/opened.ts";

export async function open(given: string): Promise<Opened> {
  const { name, manifest, workflow } = await readPack(given);
  const ref = `pack:${name}`;
  const { skill } = manifest;
  return { ref, file: parseFrom(ref, workflow), guide: async () => skill && (await readSkill(skill)).body };
}
