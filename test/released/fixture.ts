// What version 0.1.0 left on a user's disk, as `record.ts` caught it in stored.json, put back in a scratch home.

import { createHash } from "node:crypto";
import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { published, TORCH } from "../support/install.ts";
import { WINDOWS } from "../support/needs.ts";

export const API_KEY = `proxy key #1 "quoted" $HOME`;
export const PARTNER_KEY = "partner-key-0123456789abcdef";
export const PAID = { workflow_ref: "template:default/api_dall_e_3", max_images: 0 };
export const SERVER = { requireHeaders: { "X-Gate": API_KEY } };

export const tint = (version) => ({ name: "tint", version });
export const INSTALL = {
  installed: [TORCH],
  wheels: [tint("1.0"), tint("2.0")],
  packs: [
    published("kit", { "1.0.0": { "requirements.txt": "tint==1.0" }, "2.0.0": { "requirements.txt": "tint==2.0" } }),
  ],
};

const digest = (text, length) => createHash("sha256").update(text).digest("hex").slice(0, length);

/** What depends on the machine and the day, by its placeholder. Version 0.1.0 named some files by a hash of these. */
export function placeholders({ home, url, root, python = "" }) {
  const workspace = join(home, "work");
  return {
    "{{root}}": root,
    "{{home}}": home,
    "{{url}}": url,
    "{{python version}}": python,
    "{{today.json}}": `${new Date().toLocaleDateString("sv")}.json`,
    "{{key of root}}": digest(root, 12),
    "{{key of url}}": digest(`${url} undefined`, 32),
    "{{key of workspace}}": digest(workspace, 32),
    "{{key of portrait.json}}": digest(join(workspace, "portrait.json"), 32),
    "{{key of server:mine}}": digest(`${url}  server:workflows/mine.json`, 32),
  };
}

export const bytesOf = ({ text, base64 }) => (base64 ? Buffer.from(base64, "base64") : Buffer.from(text));

/** Writes the files, with their placeholders filled in for this place. */
export function unpack(files, place) {
  const values = { ...placeholders(place), "{{now}}": Date.now(), "{{venv python}}": "\\venv\\Scripts\\python.exe" };
  // The files were recorded on Linux.
  const native = (text) => (WINDOWS ? text.replaceAll("/venv/bin/python", "{{venv python}}") : text);
  const fill = (text, spell = String) =>
    native(text).replace(/\{\{[^{}"]+\}\}/g, (name) => spell(values[name] ?? name));
  const inJson = (value) => JSON.stringify(`${value}`).slice(1, -1);
  for (const [name, file] of Object.entries(files)) {
    const path = fill(name);
    mkdirSync(dirname(path), { recursive: true });
    const spell = path.endsWith(".json") ? inJson : String;
    writeFileSync(path, file.base64 ? bytesOf(file) : fill(file.text, spell), { mode: 0o600 });
    if (file.modified) utimesSync(path, file.modified, file.modified);
  }
}
