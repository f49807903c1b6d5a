// What a plan is about: a bundled pack, a manifest, a workflow, or a manifest and its workflow.

import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { decodeText } from "../../base/decode.ts";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { formatBytes } from "../../base/text.ts";
import { readPack } from "../../bundled/index.ts";
import { type Manifest, parseManifest } from "../../bundled/manifest.ts";
import type { Context } from "../../services/context.ts";
import { type Opened, parseFrom } from "../../services/opened.ts";
import { readWorkflow } from "../../workflow/read.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { findNeeds, type Needs, NO_NEEDS, withManifest } from "../needs/find.ts";

const MAX_MANIFEST_BYTES = 1_000_000;

export interface Naming {
  pack?: string;
  workflow_ref?: string;
  /** A workflow itself, as an object or as JSON. */
  graph?: JsonObject | string;
  /** A path, or the YAML itself. */
  manifest?: string;
}

export interface Subject {
  title: string;
  opened?: Opened;
  manifest?: Manifest;
}

async function packSubject(given: string): Promise<Subject> {
  const { name, manifest, workflow } = await readPack(given);
  const ref = `pack:${name}`;
  return { title: ref, manifest, opened: { ref, file: parseFrom(ref, workflow) } };
}

async function workflowSubject(
  { pack, workflow_ref: ref, graph }: Naming,
  context: Context,
): Promise<Subject | undefined> {
  if ([pack, ref, graph].filter(Boolean).length > 1)
    throw new Refusal("invalid_argument", "Name one workflow, not several.");
  if (pack || /^\s*pack:/i.test(ref ?? "")) return packSubject(pack ?? ref ?? "");
  if (ref) return openWorkflow(ref, context).then((opened) => ({ title: opened.ref, opened }));
  if (!graph) return undefined;
  const title = "the given workflow";
  return { title, opened: { ref: title, file: isObject(graph) ? readWorkflow(graph) : parseFrom(title, graph) } };
}

async function manifestSubject(given: string, context: Context): Promise<Subject> {
  if (/\n|^\s*\{|^\w+: /.test(given.trim()))
    return { title: "the given manifest", manifest: parseManifest(given, "The manifest") };
  if (/^\s*pack:/i.test(given)) return packSubject(given);
  const named = context.workspace.resolve(given);
  const path = (await ifPresent(stat(named)))?.isDirectory() ? join(named, "manifest.yaml") : named;
  const found = await ifPresent(stat(path));
  if (!found?.isFile()) throw new Refusal("not_found", `There is no file ${path}.`);
  if (found.size > MAX_MANIFEST_BYTES)
    throw new Refusal("limit_exceeded", `${path} is larger than the limit of ${formatBytes(MAX_MANIFEST_BYTES)}.`);
  const manifest = parseManifest(decodeText(await readFile(path), path), path);
  const beside = join(dirname(path), "workflow.json");
  const isPack = /[\\/]manifest\.ya?ml$/i.test(path) && existsSync(beside);
  return { title: path, manifest, opened: isPack ? await openWorkflow(beside, context) : undefined };
}

export async function openSubject(naming: Naming, context: Context, usage: string): Promise<Subject> {
  const workflow = await workflowSubject(naming, context);
  const listed = naming.manifest ? await manifestSubject(naming.manifest, context) : undefined;
  if (workflow && listed) return { ...listed, opened: workflow.opened };
  const subject = workflow ?? listed;
  if (!subject) throw new Refusal("invalid_argument", `Give ${usage}.`);
  return subject;
}

/** The part that can go to a worker, as JSON. */
export function withoutEditor({ opened, ...subject }: Subject): Subject {
  return { ...subject, opened: opened && { ref: opened.ref, file: opened.file, ran: opened.ran } };
}

/** As the server is now. */
export async function needsOf({ opened, manifest }: Subject, context: Context): Promise<Needs> {
  context.comfy.catalogue.forget();
  const needs = opened
    ? await withLoaded(
        opened,
        context,
        (loaded) => findNeeds(loaded, context, "internet"),
        () => false,
      )
    : NO_NEEDS;
  context.signal.throwIfAborted();
  return manifest ? withManifest(needs, manifest, context) : needs;
}
