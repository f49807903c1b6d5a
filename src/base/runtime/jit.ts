const START_UP_MS = 100;

/** The executable starts out slow to compile, which makes start-up a sixth shorter. */
export function compileAsUsualSoon(): void {
  setTimeout(() => globalThis.Bun?.unsafe.setJITPolicy(1), START_UP_MS).unref();
}
