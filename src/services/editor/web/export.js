// Loads a workflow, types into it and presses Run, as a person would. question.ts describes what goes in and out.

const TYPING_SETTLES_MS = 300;
const WIDGET_HOOKS = ["callback", "serializeValue", "beforeQueued"];

const rootGraph = () => app.rootGraph ?? app.graph;
const isQueueing = () => app.processingQueue ?? app.queueSubmission?.processingQueue;

function widgetsOf(nodes) {
  return [...nodes].flatMap(([id, node]) =>
    (node.widgets ?? []).map((widget) => ({ id, node, widget, key: `${id}.${widget.name}` })),
  );
}

function textOf(value) {
  try {
    return JSON.stringify(value?.__value__ ?? value);
  } catch {
    return undefined;
  }
}

/** Starts watching each widget that is not watched yet. Gives the keys of those that have a pack's code on them. */
function watchWidgets(nodes, known) {
  return widgetsOf(nodes).flatMap(({ node, widget, key }) => {
    const hooks = [node.onWidgetChanged, ...WIDGET_HOOKS.map((name) => widget[name]), widget.options?.setValue];
    if (hooks.some((hook) => watch.isPackFunction(hook))) return key;
    if (known.has(widget)) return [];
    known.add(widget);
    const owners = [widget, widget.element].filter((owner) => owner && "value" in owner);
    return owners.every((owner) => watch.property(owner, "value", key)) ? [] : key;
  });
}

/** An override of a widget that we had no definition for may have come as text. */
function asKindOf(held, value) {
  if (typeof value !== "string" || !["number", "boolean"].includes(typeof held)) return value;
  const parsed = { true: true, false: false }[value] ?? Number(value);
  return typeof parsed === typeof held && !Number.isNaN(parsed) ? parsed : value;
}

function type(node, widget, given) {
  const before = widget.value;
  const value = asKindOf(before, given);
  widget.value = value;
  widget.callback?.(widget.value, app.canvas, node, [0, 0], new PointerEvent("pointerup"));
  // The editor's own callback rounds a number to the widget's step, which is not what was asked for.
  if (typeof value === "number" && !watch.isPackFunction(widget.callback)) widget.value = value;
  node.onWidgetChanged?.(widget.name, widget.value, before, widget);
  if (typeof value === "string" && widget.element?.value === value)
    for (const name of ["input", "change"]) widget.element.dispatchEvent(new Event(name, { bubbles: true }));
}

async function typeAll(typed, nodes) {
  const before = new Map(widgetsOf(nodes).map(({ key, widget }) => [key, textOf(widget.value)]));
  const [absent, reacting] = [[], []];
  for (const { node: id, input, value } of typed) {
    const [node, key] = [nodes.get(id), `${id}.${input}`];
    const widget = node?.widgets?.find(({ name }) => name === input);
    before.delete(key);
    const seen = await watch.during(async () => {
      if (widget) type(node, widget, value);
      else absent.push(key);
      await watch.settled(TYPING_SETTLES_MS);
    });
    if (seen.values.size > 0) reacting.push(key, ...seen.values);
  }
  const followed = widgetsOf(nodes).flatMap(({ id, key, widget }) => {
    const now = textOf(widget.value);
    return now && before.has(key) && now !== before.get(key)
      ? { node: id, input: widget.name, value: JSON.parse(now) }
      : [];
  });
  return { absent, reacting, followed };
}

function savedValuesOf(typed, nodes) {
  return [...new Set(typed.map(({ node }) => node))].flatMap((node) => {
    const { widgets_values, widgets_values_named } = nodes.get(node)?.serialize() ?? {};
    return widgets_values ? JSON.parse(JSON.stringify({ node, widgets_values, widgets_values_named })) : [];
  });
}

async function pressRun(ids) {
  const press = { bodies: [], writes: [] };
  outbox.press = press;
  reads.begin(ids);
  let failure;
  const seen = await watch.during(async () => {
    try {
      await app.queuePrompt(0, 1);
      // Some packs wrap that call without awaiting it.
      const isPossible = () => press.bodies.length === 0 && press.writes.length === 0;
      for (let tries = 0; isPossible() && tries < 300; tries++) await pause(10);
      while (isQueueing()) await pause(2);
    } catch (error) {
      failure = error;
    }
  });
  outbox.press = undefined;
  const needed = press.writes.find((route) => press.bodies.length === 0 || route.startsWith("/upload/"));
  if (!needed && press.bodies.length > 0) {
    const { prompt, extra_data } = JSON.parse(await press.bodies[0]);
    return { prompt: withSavedIds(prompt, ids), extra_data, seen };
  }
  // The editor reports most exceptions itself, so we cannot tell which of the workflow's scripts threw.
  const interrupted = isQueueing() ? undefined : [...watch.folders, ...foldersIn(stackOf(failure))];
  const fault = failure ? `threw ${firstLine(failure)}` : "sent nothing";
  const reason = needed
    ? `a script sends ${firstLine(needed)} data when Run is pressed`
    : `the editor's Run button ${fault}`;
  throw new Unclean(reason, { interrupted, needsWrite: Boolean(needed) });
}

/** Where a node sends something that none of its widgets holds, any of its values may have gone into that. */
function inputsOfComputingNodes(prompt, held) {
  return Object.entries(prompt).flatMap(([id, { inputs = {} }]) => {
    const values = Object.entries(inputs).filter(([, value]) => !Array.isArray(value));
    const isComputed = ([name, value]) => {
      const { text, isRewritten } = held.get(`${id}.${name}`) ?? {};
      return !isRewritten && text !== textOf(value);
    };
    return values.some(isComputed) ? values.map(([name]) => `${id}.${name}`) : [];
  });
}

/** What each widget holds. The editor itself rewrites some on their way out: `{a|b}`, dates, promoted values. */
function heldValues(nodes) {
  const entries = widgetsOf(nodes).map(({ key, node, widget }) => {
    const isFed = node.inputs?.some(({ name, link }) => name === widget.name && link != null);
    const isRewritten = isFed || (widget.serializeValue && !watch.isPackFunction(widget.serializeValue));
    return [key, { text: textOf(widget.value), isRewritten }];
  });
  return new Map(entries);
}

/** Our side has drawn the seeds already. Pressing Run would draw them again. */
function holdSeeds(nodes) {
  for (const { widget } of widgetsOf(nodes))
    for (const control of widget.linkedWidgets ?? [])
      if (control.options?.values?.includes?.("randomize") && control.beforeQueued) control.value = "fixed";
}

async function exportWorkflow({ document, typed, folders, wantsUntyped }) {
  await watch.follow(folders, outbox.scripts);
  await load(markIds(document));
  const found = [...nodesOf(rootGraph())];
  const nodes = new Map(found.map(({ id, node }) => [id, node]));
  const ids = new Map(found.map(({ id, editorId }) => [editorId, id]));
  holdSeeds(nodes);
  const untyped = wantsUntyped ? (await pressRun(ids)).prompt : undefined;
  const known = new WeakSet();
  const hooked = watchWidgets(nodes, known);
  const { absent, reacting, followed } = await typeAll(typed, nodes);
  hooked.push(...watchWidgets(nodes, known));
  const held = heldValues(nodes);
  const resaved = savedValuesOf(typed, nodes);
  const { prompt, extra_data, seen } = await pressRun(ids);
  const plain = rootGraph().serialize();
  const attached = Object.entries(extra_data?.extra_pnginfo?.workflow ?? {}).filter(([key]) => !(key in plain));
  return {
    prompt,
    untyped,
    attached: Object.fromEntries(attached),
    followed,
    resaved,
    absent,
    watched: [...new Set([...hooked, ...reacting, ...seen.values, ...reads.dependedOn])],
    computed: inputsOfComputingNodes(prompt, held),
    consulted: [...seen.consulted],
  };
}

/** Sizing nodes measures the same labels over and over, which can be a third of a load. */
function rememberTextWidths() {
  const measure = LGraphCanvas._measureText;
  if (!measure) return;
  const widths = new Map();
  LGraphCanvas._measureText = (...given) => {
    const key = given.join("\n");
    return widths.get(key) ?? widths.set(key, measure(...given)).get(key);
  };
}

window.comfyEasel = {
  async start({ user }) {
    // A multi-user server's editor would ask who is there.
    localStorage["Comfy.userId"] = user ?? "default";
    while (!(window.app?.vueAppReady && app.extensionManager?.workflow?.activeWorkflow)) await pause(20);
    app.canvas.stopRendering();
    rememberTextWidths();
  },

  export: (question) =>
    exportWorkflow(question).catch((error) => ({
      reason: error instanceof Unclean ? error.message : `a script threw ${firstLine(error)}`,
      isLasting: true,
      ...(error instanceof Unclean && error.facts),
    })),
};
