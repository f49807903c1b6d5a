// Sees which inputs of the prompt the packs' export hooks depend on. Some hooks walk over every input in search of
// links. Those depend only on the texts that they go on to look into.

const TEXT_METHODS = "includes indexOf match matchAll replace replaceAll search split startsWith endsWith trim".split(
  " ",
);
/** A script that reads this share of all inputs, links among them, is walking over them. */
const WALKS_FROM = 0.9;

const reads = {
  /** The inputs of the latest export, by `node.input`. */
  inputs: new Map(),
  byScript: new Map(),
  texts: new Set(),
  lookedInto: new Set(),
  /** From the editor's node ids to the file's. */
  ids: new Map(),

  begin(ids) {
    this.ids = ids;
    for (const held of [this.inputs, this.byScript, this.texts, this.lookedInto]) held.clear();
  },

  /** To be called before the packs load, so that their hooks wrap this one. */
  hook(app) {
    const { graphToPrompt } = app;
    app.graphToPrompt = async function (...given) {
      const exported = await graphToPrompt.apply(this, given);
      for (const [id, { inputs }] of Object.entries(exported.output))
        for (const name of Object.keys(inputs)) reads.follow(inputs, name, `${reads.ids.get(id) ?? id}.${name}`);
      return exported;
    };
  },

  follow(inputs, name, key) {
    let value = inputs[name];
    this.inputs.set(key, value);
    if (typeof value === "string") this.texts.add(value);
    Reflect.defineProperty(inputs, name, {
      get: () => {
        const script = watch.seen && watch.caller();
        if (script) this.byScript.set(script, (this.byScript.get(script) ?? new Set()).add(key));
        return value;
      },
      set(next) {
        value = next;
      },
    });
  },

  /** As `node.input`. */
  get dependedOn() {
    return [...this.byScript.values()].flatMap((read) => {
      const keys = [...read];
      const walks =
        read.size >= WALKS_FROM * this.inputs.size && keys.some((key) => Array.isArray(this.inputs.get(key)));
      return walks ? keys.filter((key) => this.lookedInto.has(this.inputs.get(key))) : keys;
    });
  },
};

for (const [owner, name] of [...TEXT_METHODS.map((name) => [String.prototype, name]), [RegExp.prototype, "test"]]) {
  const real = owner[name];
  let isNoting = false;
  owner[name] = function (...given) {
    const text = owner === RegExp.prototype ? given[0] : this;
    if (watch.seen && !isNoting && reads.texts.has(text)) {
      isNoting = true;
      if (watch.caller()) reads.lookedInto.add(text);
      isNoting = false;
    }
    return real.apply(this, given);
  };
}
