// Turning a rate into the price of a run, where the node's own inputs say how many units it will use.
import type { Price } from "./badge.ts";

type Inputs = Record<string, unknown>;
type Quantity = (inputs: Inputs) => [least: number, most: number] | undefined;

/** By the last part of the name, since a dynamic combo prefixes its inputs with its own. */
function valuesNamed(inputs: Inputs, name: RegExp): unknown[] {
  return Object.entries(inputs).flatMap(([key, value]) => (name.test(key.replace(/.*\./, "")) ? [value] : []));
}

function images(inputs: Inputs, otherwise?: number): ReturnType<Quantity> {
  const [most = otherwise] = valuesNamed(inputs, /^max_images$/);
  return typeof most === "number" ? [1, most] : undefined;
}

function minutes(inputs: Inputs): ReturnType<Quantity> {
  const [seconds] = valuesNamed(inputs, /^duration$/);
  return typeof seconds === "number" && seconds > 0 ? [seconds / 60, seconds / 60] : undefined;
}

function thousandsOfLetters(inputs: Inputs): ReturnType<Quantity> {
  const texts = valuesNamed(inputs, /^text\d*$/);
  if (texts.length === 0 || !texts.every((text) => typeof text === "string")) return undefined;
  const thousands = texts.join("").length / 1000;
  return [thousands, thousands];
}

/** Seconds of video and tokens are missing on purpose: a badge gives those rates only when the length is open. */
const QUANTITIES: [unit: RegExp, quantity: Quantity][] = [
  [/^\/Image/, (inputs) => images(inputs, 1)],
  [/^ x images/, images],
  [/^\/minute$/, minutes],
  [/^\/1K chars$/, thousandsOfLetters],
];

export function perRun(price: Price, inputs: Inputs): Price {
  const quantity = QUANTITIES.find(([unit]) => unit.test(price.per ?? ""))?.[1](inputs);
  return quantity ? { min: price.min * quantity[0], max: price.max * quantity[1] } : price;
}
