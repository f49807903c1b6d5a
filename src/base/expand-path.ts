// The short forms in which shells, browsers and Explorer give a path.
import { homedir } from "node:os";

/** Only variables that name a place: a path comes back in replies, and any other might hold a secret. */
const PLACES =
  "userprofile|username|homedrive|homepath|(?:local)?appdata|te?mp|onedrive|public|programdata|systemdrive";
const VARIABLE = new RegExp(`%(${PLACES})%|\\$env:(${PLACES})\\b`, "gi");

function fromUrl(url: string, windows: boolean): string {
  try {
    // Loaded here, because every start would pay for it.
    return process.getBuiltinModule("node:url").fileURLToPath(url, { windows });
  } catch {
    // It names no file on this system, which whoever opens it will say.
    return url;
  }
}

export function expandPath(path: string, platform = process.platform, env = process.env): string {
  const windows = platform === "win32";
  if (/^file:\/\//i.test(path)) return fromUrl(path, windows);
  const expanded = path.replace(/^~(?=$|[\\/])/, () => homedir());
  if (!windows) return expanded;
  return (
    expanded
      .replace(VARIABLE, (whole, cmd, powershell) => env[(cmd ?? powershell).toUpperCase()] ?? whole)
      // A command line reads the end of "C:\AI\" as an escaped quote.
      .replace(/"$/, "\\")
  );
}
