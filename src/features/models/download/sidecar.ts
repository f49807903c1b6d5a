// Beside a downloaded model goes what its hub says of it, which the file itself seldom holds.
import { deadline } from "../../../base/async.ts";
import { writeAtomic } from "../../../base/files.ts";
import { redactValue } from "../../../base/secrets.ts";
import type { Context } from "../../../services/context.ts";
import { shown } from "../../../services/hubs/request.ts";
import type { Claims } from "../facts.ts";
import { OWN_SIDECAR, sidecarName } from "../identify/claims.ts";
import type { Download } from "./plan.ts";

const ABOUT_TIMEOUT_MS = 5000;
/** A repository's card speaks of its main model, not of the VAE or the encoder that comes with it. */
const DESCRIBED_FOLDERS = ["checkpoints", "diffusion_models", "loras", "embeddings", "controlnet"];

/** The model is whole by now, so a hub that does not answer costs only its trigger words. */
export async function writeSidecar({ remote, folder }: Download, path: string, context: Context): Promise<void> {
  const reach = { settings: context.settings, signal: deadline(ABOUT_TIMEOUT_MS, context.signal) };
  const about = DESCRIBED_FOLDERS.includes(folder) ? await remote.about?.(reach).catch(() => undefined) : undefined;
  const claims: Claims = { ...about, source: remote.page ?? shown(remote.url) };
  await writeAtomic(
    sidecarName(path, OWN_SIDECAR),
    `${JSON.stringify(redactValue(claims, context.settings), null, 2)}\n`,
  );
}
