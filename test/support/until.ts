/** Polls until `probe` gives something truthy, and gives that. */
export async function until(probe, ms = 120_000) {
  const deadline = Date.now() + ms;
  for (let pause = 2; Date.now() < deadline; pause = Math.min(pause + 1, 50)) {
    const value = await probe();
    if (value) return value;
    await Bun.sleep(pause);
  }
  throw new Error(`Still not so: ${probe}`);
}
