// A model's download, planned or done.
import { formatBytes, lines } from "../../base/text.ts";
import type { Fetched } from "../../features/models/download/fetch.ts";
import type { ModelFile, PlannedModel } from "../../features/models/download/index.ts";
import { byHand } from "../../features/models/download/plan.ts";
import { modelPath } from "../../features/needs/models.ts";

export const RESUMABLE = "What was fetched stays in a .part file in the model's folder. Repeat the call to resume.";

const SAME: Record<Fetched["checked"], string> = {
  sha256: "same SHA-256",
  format: "same format",
  size: "same size",
  name: "same name",
};

/** How far a model that is now in place was checked. */
export function describeCheck({ state, checked, size = 0, resumedAt }: Fetched): string {
  if (state === "present") return SAME[checked];
  if (checked === "size" || checked === "name") return "by ComfyUI-Manager, so its hash is not checked";
  const check = checked === "sha256" ? "SHA-256 verified" : "no hash is published, format checked";
  return `${formatBytes(size)}, ${check}${resumedAt ? `, resumed at ${formatBytes(resumedAt)}` : ""}`;
}

export const pathOf = ({ folder, filename }: ModelFile): string => modelPath({ folder, name: filename });

export function describeDownloaded(model: ModelFile & Fetched): string {
  const verb = model.state === "installed" ? "Installed" : "Already present:";
  const where = model.path ? `; it is at ${model.path}` : "";
  return `${verb} ${pathOf(model)} (${describeCheck(model)}). The server lists it${where}.`;
}

function describeWay({ download, free = 0 }: PlannedModel): string {
  const { way, remote } = download;
  switch (way.by) {
    case "present":
      return "The server has a file of that name, which would be compared and never replaced.";
    case "disk": {
      const fetched = (remote.size ?? 0) - way.remaining;
      return `It would go to ${way.file} (${formatBytes(free)} free)${fetched ? `, resuming at ${formatBytes(fetched)}` : ""}.`;
    }
    case "manager":
      return `ComfyUI-Manager ${way.manager.version} would be asked to fetch it.`;
    case "hand":
      return `${way.why}. ${byHand(download, remote.url.href)}`;
  }
}

export function describeDryRun(planned: PlannedModel): string {
  const { file } = planned;
  const size = file.size ? formatBytes(file.size) : "size unknown";
  const hash = file.sha256 ? `SHA-256 ${file.sha256}` : "no published hash";
  return lines(`Dry run: ${pathOf(file)}, ${size}, ${hash}.`, describeWay(planned));
}
