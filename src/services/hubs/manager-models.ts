// The models that ComfyUI-Manager agrees to fetch.
import { compareVersions } from "../../base/semver.ts";
import type { ManagedModel, Manager } from "../comfy/manager.ts";
import type { Reach } from "./request.ts";
import { askService } from "./service.ts";

const LIST = "/repos/Comfy-Org/ComfyUI-Manager/contents/model-list.json";

/** Each must be asked for exactly as listed. Undefined if this Manager fetches any model. */
export async function modelsListedBy(
  manager: Manager,
  { settings, signal }: Reach,
): Promise<ManagedModel[] | undefined> {
  const shown = await manager.listedModels();
  if (shown || compareVersions(manager.version, "4.6") < 0) return shown;
  // It holds to a list that it does not show, and reads that from its own repository.
  const { content } = await askService<{ content: string }>({ id: "github", settings, signal }, LIST);
  return ((await new Response(Buffer.from(content, "base64")).json()) as { models: ManagedModel[] }).models;
}
