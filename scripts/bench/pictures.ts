// Peak memory and time of looking at very large pictures, each in a process of its own.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toPng } from "../../src/media/pixels.ts";
import { preview } from "../../src/media/preview.ts";

const [file, options] = process.argv.slice(2);
if (file && options) {
  const started = performance.now();
  await preview(readFileSync(file), { maxBytes: 700_000, maxSide: 1568, ...JSON.parse(options) });
  console.log(
    `${Math.round(process.resourceUsage().maxRSS / 1024)} MiB, ${Math.round(performance.now() - started)} ms`,
  );
} else if (file) {
  // Apart too, since a process starts with its parent's peak.
  const folder = file;
  const grain = Uint8Array.from({ length: 100_003 }, () => 120 + Math.random() * 8);
  const photo = toPng(Buffer.alloc(7680 * 4320 * 3, grain), { width: 7680, height: 4320 });
  writeFileSync(join(folder, "8k.png"), photo);
  writeFileSync(join(folder, "8k.jpg"), await new Bun.Image(photo).jpeg().bytes());
  writeFileSync(
    join(folder, "256mp.png"),
    toPng(Buffer.alloc(16_000 * 16_000 * 3, 90), { width: 16_000, height: 16_000 }),
  );
} else {
  const folder = mkdtempSync(join(tmpdir(), "easel-pictures-"));
  spawnSync(process.execPath, [import.meta.filename, folder]);
  const crop = { x: 7000, y: 4000, width: 512, height: 300 };
  for (const name of ["8k.png", "8k.jpg", "256mp.png"]) {
    for (const [label, asked] of Object.entries({ crop: { crop }, whole: {}, grid: { grid: true } })) {
      const { stdout } = spawnSync(process.execPath, [import.meta.filename, join(folder, name), JSON.stringify(asked)]);
      console.log(`${name} ${label}: ${String(stdout).trim()}`);
    }
  }
  rmSync(folder, { recursive: true });
}
