// The portable build's layout, and another program that keeps our files open.
import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { standIn } from "../install/stand-in.ts";
import { distribution, PYTHON, TORCH, writeFiles } from "../support/install.ts";
import { later } from "../support/scratch.ts";

/** As in the real one, a `._pth` file isolates Python from its environment, and pip is its only installer. */
export function portableBuild(folder, port) {
  const [base, embedded, root] = [dirname(PYTHON), join(folder, "python_embeded"), join(folder, "ComfyUI")];
  const site = join(embedded, "Lib/site-packages");
  const bundled = join(base, "Lib/ensurepip/_bundled");
  const pip = readdirSync(bundled).find((name) => name.startsWith("pip"));
  writeFiles(site, { ...unzipSync(readFileSync(join(bundled, pip))), ...distribution(TORCH) });
  for (const name of readdirSync(base))
    if (/^python\.exe$|^(?!api-ms).*\.dll$/.test(name)) copyFileSync(join(base, name), join(embedded, name));
  writeFiles(folder, {
    "python_embeded/python._pth": ["../ComfyUI", join(base, "Lib"), join(base, "DLLs"), ".", "import site"].join("\n"),
    "run_cpu.bat": `.\\python_embeded\\python.exe -s ComfyUI\\main.py --cpu --port ${port}\r\npause\r\n`,
  });
  for (const name of ["custom_nodes", "models"]) mkdirSync(join(root, name), { recursive: true });
  return { root, site, ...standIn(root) };
}

/** `mode` and `paths` are as hold.py takes them. Gives the function that lets go. */
export async function hold(mode, ...paths) {
  const holder = Bun.spawn([PYTHON, join(import.meta.dir, "hold.py"), mode, ...paths], { stdin: "pipe" });
  const release = () => {
    holder.kill();
    return holder.exited;
  };
  later(release);
  await holder.stdout.getReader().read();
  return release;
}
