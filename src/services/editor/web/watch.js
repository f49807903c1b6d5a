// Sees what node packs' scripts do: which values they read, what else they consult, and when they are done.
// A script is known by its address in the call stack.

const { setTimeout: realTimeout, clearTimeout: realClear, fetch: realFetch, Date: RealDate } = window;
const DOES_NOTHING = /^[^{]*\{\s*\}$/;
const LONGEST_AWAITED_TIMER_MS = 300;

/** By widget: the accessor that a script gave its `value`. */
const ownAccessors = new WeakMap();

const watch = {
  /** The folders under /extensions whose scripts matter to the workflow at hand. */
  folders: [],
  /** Set while it counts: `{ values, consulted }`, two sets to add to. */
  seen: undefined,
  /** Those scripts' timers and requests that have not ended. */
  pending: new Set(),
  texts: new Map(),
  /** By a function's text: whether it is in one of those folders. */
  origins: new Map(),

  isInPack(text) {
    return this.folders.some((folder) => text.includes(`/extensions/${encodeURI(folder)}/`));
  },

  /** The pack's script that itself made this call, if one did. It also calls the editor, which reads every value. */
  caller() {
    if (this.folders.length === 0) return undefined;
    const script = callers().find((address) => !address.includes("vendor-vue")) ?? "";
    return this.isInPack(script) ? script : undefined;
  },

  /** A function tells nothing of its origin but its text. */
  isPackFunction(candidate) {
    if (typeof candidate !== "function") return false;
    const text = Function.prototype.toString.call(candidate);
    const isInText = (folder) => this.texts.get(folder)?.includes(text);
    if (!this.origins.has(text)) this.origins.set(text, !DOES_NOTHING.test(text) && this.folders.some(isInText));
    return this.origins.get(text);
  },

  async follow(folders, scripts) {
    this.folders = folders;
    this.pending.clear();
    this.origins.clear();
    for (const folder of folders.filter((name) => !this.texts.has(name))) {
      const own = scripts.filter((path) => path.startsWith(`/extensions/${folder}/`));
      const texts = await Promise.all(own.map(async (path) => (await realFetch(path)).text()));
      this.texts.set(folder, texts.join("\n"));
    }
  },

  /** Notes `key` whenever a pack reads or writes this property. False if a pack's own code stands behind it. */
  property(owner, name, key) {
    const fixed = Object.getOwnPropertyDescriptor(owner, name)?.get && ownAccessors.get(owner);
    let holder = owner;
    while (holder && !Object.hasOwn(holder, name)) holder = Object.getPrototypeOf(holder);
    const { get, set, value } = fixed || (holder ? Object.getOwnPropertyDescriptor(holder, name) : {});
    if (this.isPackFunction(get) || this.isPackFunction(set)) return false;
    if (fixed) return Boolean(Object.assign(fixed, { key }));
    let held = value;
    const store = (next) => {
      held = next;
    };
    return Reflect.defineProperty(owner, name, {
      configurable: true,
      ...noting(get ? { get, set, key } : { get: () => held, set: store, key }),
    });
  },

  async during(work) {
    const seen = { values: new Set(), consulted: new Set() };
    this.seen = seen;
    try {
      await work();
    } finally {
      this.seen = undefined;
    }
    return seen;
  },

  consult(what) {
    if (this.seen && this.caller()) this.seen.consulted.add(what);
  },

  /** Packs finish setting up a node in timers and after requests. Some never stop, hence the limit. */
  async settled(limitMs) {
    const end = performance.now() + limitMs;
    const isRequest = (item) => item instanceof Promise;
    do await new Promise((resolve) => realTimeout(resolve, 5));
    while ([...this.pending].some((item) => performance.now() < end + (isRequest(item) ? 3000 : 0)));
  },

  /** Requests go through the editor's `api`, so any frame of the stack counts. */
  request(promise) {
    if (!this.isInPack(callers().join())) return promise;
    this.seen?.consulted.add("server");
    const done = promise.then((response) => response.clone().arrayBuffer()).catch(() => {});
    this.pending.add(done);
    done.then(() => realTimeout(() => this.pending.delete(done)));
    return promise;
  },
};

/** An accessor that does what `inner` does, and notes its `key` when a pack uses it. */
function noting(inner) {
  const note = () => inner.key && watch.seen && watch.caller() && watch.seen.values.add(inner.key);
  return {
    get() {
      note();
      return inner.get.call(this);
    },
    set(next) {
      note();
      inner.set?.call(this, next);
    },
  };
}

// The editor and packs define a widget's `value` for good, so that watch has to go in as it is defined.
const { defineProperty } = Object;
Object.defineProperty = (owner, name, descriptor) => {
  if (name !== "value" || !descriptor.get || !("options" in owner)) return defineProperty(owner, name, descriptor);
  const inner = { get: descriptor.get, set: descriptor.set };
  defineProperty(owner, name, { ...descriptor, ...noting(inner) });
  ownAccessors.set(owner, inner);
  return owner;
};

window.setTimeout = (work, ms = 0, ...rest) => {
  const id = realTimeout(work, ms, ...rest);
  if (ms <= LONGEST_AWAITED_TIMER_MS && watch.caller()) {
    watch.pending.add(id);
    realTimeout(() => watch.pending.delete(id), ms);
  }
  return id;
};
window.clearTimeout = (id) => {
  watch.pending.delete(id);
  realClear(id);
};

for (const [owner, name, what] of [
  [Math, "random", "chance"],
  [crypto, "getRandomValues", "chance"],
  [crypto, "randomUUID", "chance"],
  [RealDate, "now", "clock"],
]) {
  const real = owner[name];
  owner[name] = (...given) => {
    watch.consult(what);
    return real.apply(owner, given);
  };
}
window.Date = new Proxy(RealDate, {
  construct(target, given, made) {
    watch.consult("clock");
    return Reflect.construct(target, given, made);
  },
});
