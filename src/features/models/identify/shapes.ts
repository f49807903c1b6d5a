// What a file is, from the names and shapes of its tensors alone.
import type { Header } from "../../../media/weights/header.ts";
import type { Shapes } from "../facts.ts";
import { FAMILIES, type FamilyName, type SizeOf } from "../families.ts";
import { loraFamilies } from "./lora.ts";
import { asControlNet, asTextEncoder, asVae } from "./parts.ts";

/** What tools put in front of a network's own names. */
const PREFIXES = [
  "",
  "model.diffusion_model.",
  "diffusion_model.",
  "model.",
  "net.",
  "control_model.",
  "model.language_model.",
];
const HELD: [part: "text_encoder" | "vae", names: RegExp][] = [
  ["text_encoder", /^(cond_stage_model|conditioner|text_encoders)\./],
  ["vae", /^(first_stage_model|vae)\./],
];
/** Four-bit formats are stored two to a byte, as U8. */
const PRECISIONS: Record<string, string> = {
  F64: "fp64",
  F32: "fp32",
  F16: "fp16",
  BF16: "bf16",
  F8_E4M3: "fp8",
  F8_E5M2: "fp8",
  I8: "int8",
  U8: "4-bit",
};

function precisionOf({ tensors }: Header): string | undefined {
  const weights = new Map<string, number>();
  for (const { type, shape } of tensors.values())
    weights.set(type, (weights.get(type) ?? 0) + shape.reduce((count, size) => count * size, 1));
  const [type = ""] = [...weights].sort(([, a], [, b]) => b - a)[0] ?? [];
  return Object.hasOwn(PRECISIONS, type) ? PRECISIONS[type] : /^I?Q\d\w{0,5}$/.exec(type)?.[0];
}

function asModel(size: SizeOf, { tensors }: Header): Shapes | undefined {
  const family = FAMILIES.find(({ isModel }) => isModel(size));
  if (!family) return undefined;
  const holds = HELD.filter(([, names]) => tensors.keys().some((name) => names.test(name))).map(([part]) => part);
  const found = { family: family.name, variant: family.variant?.(size) || undefined };
  return holds.length ? { kind: "checkpoint", ...found, holds } : { kind: "diffusion_model", ...found };
}

/** Families that take each other's LoRAs. The first is far more often meant. */
const LOOKALIKES = ["Flux.1,Chroma", "LTX-2,LTX-Video"];

function asLora(header: Header, claimed?: FamilyName): Shapes | undefined {
  const { fits, possible } = loraFamilies(header) ?? {};
  if (!fits || !possible) return undefined;
  if (fits.length === 0) return { kind: "lora" };
  const isClear = fits.length === 1 || LOOKALIKES.includes(fits.join());
  const family = fits.find((name) => name === claimed) ?? (isClear ? fits[0] : undefined);
  const partly = possible.filter((name) => !fits.includes(name));
  return { kind: "lora", family, fits, fitsInPart: partly.length ? partly : undefined };
}

/** `claimed` only chooses among families that the shapes leave open. */
export function shapesOf(header: Header, claimed?: FamilyName): Shapes {
  const size: SizeOf = (tensor, axis = 0) => {
    const prefix = PREFIXES.find((each) => header.tensors.has(each + tensor));
    return prefix === undefined ? undefined : header.tensors.get(prefix + tensor)?.shape[axis];
  };
  const found =
    asLora(header, claimed) ?? asControlNet(size) ?? asModel(size, header) ?? asVae(size) ?? asTextEncoder(size);
  return { ...found, precision: precisionOf(header) };
}
