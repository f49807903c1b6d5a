// ComfyUI embeds a job's prompt and editor workflow in the files that it saves, and people share those.
import { redactValue } from "../../base/secrets.ts";
import type { Context } from "../../services/context.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import type { Document } from "../../workflow/document.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { type SecretInput, secretInputs } from "../../workflow/secrets.ts";
import { feedingOutputs } from "../../workflow/validate/graph.ts";

/** The credentials that must be sent, and so end up in the files. */
export function secretsThatRun(prompt: Prompt, catalogue: Catalogue): SecretInput[] {
  const all = secretInputs(prompt);
  const running = all.length ? feedingOutputs(prompt, catalogue) : undefined;
  return all.filter(({ node }) => running?.has(node));
}

/** The graphs to send, with credentials only in the prompt's nodes that run. */
export function withoutIdleSecrets(
  { prompt, document, secrets: typed }: { prompt: Prompt; document: Document; secrets: string[] },
  catalogue: Catalogue,
  { settings }: Context,
): { prompt: Prompt; workflow: Document } {
  const workflow = redactValue(document, settings, typed);
  if (workflow === document) return { prompt, workflow };
  const running = feedingOutputs(prompt, catalogue);
  const nodes = Object.entries(prompt).map(([id, node]) => [
    id,
    running.has(id) ? node : redactValue(node, settings, typed),
  ]);
  return { prompt: Object.fromEntries(nodes), workflow };
}
