// The two rules that every tool is held to, however it is reached: it leaks no secret, and does no more than it says.
import { expect } from "bun:test";
import { stringifyJson } from "../../src/base/json.ts";
import { filesIn } from "../support/install.ts";
import { IN_SETTINGS, TYPED } from "./world.ts";

/** The user's own workflows keep their keys, and so do the copies that `undo` brings back. */
const USERS_OWN = /^((un)?keyed|needy|failing)\.json$|^own\/|^v1\/undo\//;

/** A picture has the prompt as ComfyUI embedded it, which the reply warns of. The workflow beside it is ours. */
const withoutServersPrompt = (bytes) => bytes.replace(/tEXtprompt\0[^\0]*/, "");

function whatOthersSee({ workspace, env, mock, plans, progress, context }, replies, printed) {
  const files = Object.entries({ ...filesIn(workspace), ...filesIn(env.COMFYUI_STATE_DIR) })
    .map(([path, bytes]) => [path.replaceAll("\\", "/"), withoutServersPrompt(bytes)])
    .filter(([path]) => !USERS_OWN.test(path));
  const { database } = context.state;
  const tables = database.all("SELECT name FROM sqlite_master WHERE type = 'table'");
  return {
    ...Object.fromEntries(files),
    ...Object.fromEntries(replies.map(({ text, data }, at) => [`reply ${at}`, text + stringifyJson(data)])),
    ...Object.fromEntries(tables.map(({ name }) => [name, Bun.inspect(database.all(`SELECT * FROM "${name}"`))])),
    "file names": files.map(([path]) => path).join(),
    embedded: stringifyJson(mock.submitted.map(({ extra_data }) => extra_data?.extra_pnginfo)),
    shown: stringifyJson([plans, progress, printed]),
  };
}

export function leaksIn(world, replies, printed) {
  return Object.entries(whatOthersSee(world, replies, printed)).flatMap(([where, text]) =>
    Object.entries({ ...IN_SETTINGS, ...TYPED }).flatMap(([name, secret]) => {
      // A secret that was cut short has leaked too.
      const at = text.indexOf(secret.slice(0, 12));
      return at < 0 ? [] : `${name} in ${where}: ${text.slice(Math.max(0, at - 60), at + 20)}`;
    }),
  );
}

/** All that is the user's, by name. */
export function belongings({ workspace, root, mock }) {
  const named = (place, entries) => entries.map(([name, content]) => [`${place} ${name}`, content]);
  const uploads = mock.requests.filter(({ path }) => path.endsWith("/upload/image"));
  return new Map([
    ...named("workspace", Object.entries(filesIn(workspace))),
    ...named(
      "install",
      Object.entries(filesIn(root)).filter(([path]) => !/__pycache__|\.lock$/.test(path)),
    ),
    ...named(
      "saved",
      mock.userData.list().map((path) => [path, mock.userData.text(path)]),
    ),
    ...named(
      "job",
      [...mock.submitted.keys()].map((at) => [at, true]),
    ),
    ...named(
      "upload",
      [...uploads.keys()].map((at) => [at, true]),
    ),
  ]);
}

/** `before` and `after` are belongings. `contacted` is all that was asked of anything but ComfyUI. */
export function expectWithin({ readOnlyHint, destructiveHint, openWorldHint }, { before, after, contacted }) {
  if (openWorldHint === false) expect(contacted).toEqual([]);
  if (readOnlyHint) expect([...after.keys()].filter((key) => !before.has(key))).toEqual([]);
  if (readOnlyHint || destructiveHint === false)
    expect([...before.keys()].filter((key) => after.get(key) !== before.get(key))).toEqual([]);
}
