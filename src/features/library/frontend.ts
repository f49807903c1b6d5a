// The version of the server's editor, for the few workflows that its versions convert differently.
import type { Comfy } from "../../services/comfy/index.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { dependsOnFrontend } from "../../workflow/compile/bypass.ts";
import type { Document } from "../../workflow/document.ts";

export async function withFrontend(catalogue: Catalogue, document: Document, comfy: Comfy): Promise<Catalogue> {
  if (!dependsOnFrontend(document, catalogue)) return catalogue;
  const { system } = await comfy.stats();
  const installed = system.comfy_package_versions?.find(({ name }) => name === "comfyui-frontend-package")?.installed;
  const asked = /--front-end-version[= ]\S+@v?(\d[\d.]*)/.exec(system.argv?.join(" ") ?? "")?.[1];
  return Object.assign(new Map(catalogue), { frontend: asked ?? installed ?? system.required_frontend_version });
}
