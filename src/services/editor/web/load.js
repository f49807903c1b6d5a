// Opens a workflow in the editor, and tells a clean load from one in which a script threw.
// biome-ignore-all lint/correctness/noUnusedVariables: the page's scripts share one scope

const LOAD_SETTLES_MS = 400;
const NOT_OPENED = "The workflow did not open.";
/** What the editor calls on each node as it loads. */
const LOAD_STEPS = ["onAdded", "configure", "onGraphConfigured", "onAfterGraphConfigured"];

const pause = (ms) => new Promise((resolve) => realTimeout(resolve, ms));
const firstLine = (error) =>
  JSON.stringify(
    String(error?.message ?? error)
      .split("\n")[0]
      .slice(0, 160),
  );

/** Ends an export with a reason. `facts` are further fields of a `Failure`. */
class Unclean extends Error {
  constructor(reason, facts) {
    super(reason);
    this.facts = facts;
  }
}

const foldersIn = (stack) => Array.from(stack.matchAll(/\/extensions\/([^/]+)\//g), ([, folder]) => folder);

/** The folders of the scripts that stood between a throw and whichever caught it: we, or the editor. */
function interruptedBy(error) {
  const [inner, outer] = stackOf(error).split(/goOnAfter|invokeExtensions/);
  return [...foldersIn(inner), ...(outer ? [] : watch.folders)];
}

function goOnAfter(step, thrown) {
  try {
    return step();
  } catch (error) {
    thrown.push(error);
  }
}

/**
 * Keeps one node's exception from ending the load. That load still does not count, but the page can be used again:
 * packs such as Use Everywhere switch themselves off when a load begins, and on again only if it reaches its end.
 */
function shielded(node, run) {
  for (const name of LOAD_STEPS) {
    const step = node?.[name];
    if (step) node[name] = (...given) => run(() => step.apply(node, given));
  }
  return node;
}

/** The editor catches what is thrown while it loads, and leaves the remaining nodes at their defaults. */
async function load(document) {
  const graphs = LGraph.prototype;
  const [{ configure }, { createNode }, { error: log }] = [graphs, LiteGraph, console];
  const [survived, fatal] = [[], []];
  let isLoading = true;
  graphs.configure = function (...given) {
    try {
      return configure.apply(this, given);
    } catch (error) {
      fatal.push(error);
      throw error;
    }
  };
  LiteGraph.createNode = (...given) =>
    shielded(createNode.apply(LiteGraph, given), (step) => (isLoading ? goOnAfter(step, survived) : step()));
  console.error = (message, details) => {
    if (/^Error calling extension/.test(message) && watch.isInPack(stackOf(details?.error)))
      survived.push(details.error);
  };
  try {
    const store = app.extensionManager.workflow;
    const previous = store.activeWorkflow;
    const quietly = { skipAssetScans: true, silentAssetErrors: true };
    if ((await app.loadGraphData(document, true, false, null, quietly)) === false) throw new Error(NOT_OPENED);
    // Some packs wrap that call without awaiting it.
    for (let tries = 0; store.activeWorkflow === previous && fatal.length === 0; tries++) {
      if (tries === 500) throw new Error(NOT_OPENED);
      await pause(10);
    }
    await watch.settled(LOAD_SETTLES_MS);
    if (fatal.length === 0) await store.closeWorkflow(previous);
  } catch (error) {
    fatal.push(error);
  } finally {
    isLoading = false;
    graphs.configure = configure;
    LiteGraph.createNode = createNode;
    console.error = log;
  }
  const thrown = [...survived, ...fatal];
  if (thrown.length === 0) return;
  const interrupted = fatal.length === 0 ? survived.flatMap(interruptedBy) : undefined;
  throw new Unclean(`loading it in the editor threw ${firstLine(thrown[0])}`, { interrupted });
}
