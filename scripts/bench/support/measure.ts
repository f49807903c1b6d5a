// Timing and printing. Memory is read from /proc, so the benchmarks need Linux.
import { readdirSync, readFileSync } from "node:fs";

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median result of each way. They take turns, so that a busy moment falls on all alike. */
export async function inTurns(rounds: number, ways: (() => Promise<number>)[]): Promise<number[]> {
  const results = ways.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, way] of ways.entries()) results[index]?.push(await way());
  }
  return results.map(median);
}

/** Resident memory of a process and its children, now or at its peak. */
export function mebibytes(pid: number, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const own = Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read("status"))?.[1] ?? 0) / 1024;
  const children = readdirSync(`/proc/${pid}/task`).flatMap((id) => read(`task/${id}/children`).match(/\d+/g) ?? []);
  return children.reduce((sum, child) => sum + mebibytes(Number(child), field), own);
}

export function figure(value: number): string {
  return value >= 100 ? Math.round(value).toLocaleString("en") : value.toPrecision(value >= 10 ? 3 : 2);
}

/** One row of a Markdown table, so that results can be pasted into the docs. */
export function row(...cells: (string | number)[]): void {
  console.log(`| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`);
}

export function head(...cells: string[]): void {
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: Math.round(count) }, (_, index) => make(index));
}
