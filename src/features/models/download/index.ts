// `download_model`: one link to one file that the server lists.

import { Refusal } from "../../../base/errors.ts";
import { formatBytes, lines, quote } from "../../../base/text.ts";
import type { Context, Reply } from "../../../services/context.ts";
import { asSha256 } from "../../../services/hubs/hub.ts";
import { shown } from "../../../services/hubs/request.ts";
import { startTask } from "../../../services/work/tasks.ts";
import { modelPath } from "../../needs/describe.ts";
import { fetchModel } from "./fetch.ts";
import { checkRoom, volumeOf } from "./place.ts";
import { byHand, type Download, type ModelRequest, planDownload } from "./plan.ts";
import { RESUMABLE } from "./transfer.ts";

function describeWay(download: Download, free?: number): string {
  const { way, remote } = download;
  switch (way.by) {
    case "present":
      return "The server has a file of that name, which would be compared and never replaced.";
    case "disk": {
      const fetched = (remote.size ?? 0) - way.remaining;
      return `It would go to ${way.file} (${formatBytes(free ?? 0)} free)${fetched ? `, resuming at ${formatBytes(fetched)}` : ""}.`;
    }
    case "manager":
      return `ComfyUI-Manager ${way.manager.version} would be asked to fetch it.`;
    case "hand":
      return `${way.why}. ${byHand(download, remote.url.href)}`;
  }
}

export async function downloadModel(
  args: ModelRequest & { dry_run?: boolean; timeout?: number },
  context: Context,
): Promise<Reply> {
  const sha256 = asSha256(args.sha256?.trim());
  if (args.sha256 && !sha256) throw new Refusal("uncoded", `sha256 takes 64 hex digits, not ${quote(args.sha256)}.`);
  const download = await planDownload({ ...args, sha256 }, context);
  const { way, remote, folder, name } = download;
  const free = way.by === "disk" ? (await volumeOf(way.file)).free : undefined;
  if (way.by === "disk") checkRoom(way.remaining, free ?? 0, way.file);
  const facts = { url: shown(remote.url), folder, filename: name, size: remote.size, sha256: remote.sha256 };

  if (args.dry_run) {
    const size = remote.size ? formatBytes(remote.size) : "size unknown";
    const hash = remote.sha256 ? `SHA-256 ${remote.sha256}` : "no published hash";
    return {
      text: lines(`Dry run: ${modelPath(download)}, ${size}, ${hash}.`, describeWay(download, free)),
      data: { ...facts, state: "planned", by: way.by, free },
    };
  }
  const task = {
    tool: "download_model",
    ifCancelled: way.by === "manager" ? "ComfyUI-Manager cannot be stopped, and goes on." : RESUMABLE,
    title: `${modelPath(download)} from ${facts.url} for ${context.comfy.http.url}`,
  };
  const work = async (inner: Context): Promise<Reply> => {
    const { detail, ...fetched } = await fetchModel(download, inner);
    const verb = fetched.state === "installed" ? "Installed" : "Already present:";
    return {
      text: `${verb} ${modelPath(download)} (${detail}). The server lists it${fetched.path ? `; it is at ${fetched.path}` : ""}.`,
      data: { ...facts, ...fetched },
    };
  };
  return startTask(task, context, work, args.timeout);
}
