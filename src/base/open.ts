import { spawn } from "node:child_process";

/** None of these goes through a shell. */
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
  darwin: ["open"],
};

/** Opens an address in the user's own browser, without waiting for it. `onFailure` is told which program failed. */
export function openInBrowser(url: string, onFailure: (program: string) => void): void {
  const [program = "", ...args] = process.env.BROWSER
    ? [process.env.BROWSER]
    : (OPENERS[process.platform] ?? ["xdg-open"]);
  const child = spawn(program, [...args, url], { stdio: "ignore", detached: true });
  child.on("error", () => onFailure(program)).on("exit", (code) => code !== 0 && onFailure(program));
  child.unref();
}
