// We need deep call stacks, to find a pack's script under the editor's wrappers. But packs read stacks too, and act on
// whether the few frames that a browser shows include `loadGraphData`. So theirs stay that short, and lack our frames.
// biome-ignore-all lint/correctness/noUnusedVariables: the page's scripts share one scope

const USUAL_FRAMES = Error.stackTraceLimit;
const wholeStacks = new WeakMap();
/** Set while we look at our own call stack, which then needs no text. */
let isLooking = false;

Error.stackTraceLimit = 40;
Error.prepareStackTrace = (error, frames) => {
  if (isLooking) return frames;
  wholeStacks.set(error, frames);
  const theirs = frames.filter((frame) => frame.getScriptNameOrSourceURL() !== "comfy-easel.js");
  return [Error.prototype.toString.call(error), ...theirs.slice(0, USUAL_FRAMES)].join("\n    at ");
};

/** A frame on each line. Reading `stack` is what has the browser prepare it. */
const stackOf = (error) => (error?.stack && wholeStacks.get(error)?.join("\n")) ?? "";

/** The addresses of the scripts on the call stack, innermost first. Ours has none. */
function callers() {
  isLooking = true;
  const frames = new Error().stack;
  isLooking = false;
  // A script may have put its own `prepareStackTrace` in place of ours.
  return Array.isArray(frames)
    ? frames.flatMap((frame) => frame.getFileName() || [])
    : (String(frames).match(/http:\S+?(?=:\d+:\d+)/g) ?? []);
}
