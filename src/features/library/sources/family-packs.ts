// The bundled pack that runs each family of model, for each task.
import { noiseOf } from "../../../workflow/parameters/loras/add.ts";
import type { ModelFacts } from "../../models/facts.ts";
import type { FamilyName } from "../../models/families.ts";

export interface FamilyPack {
  task: string;
  pack: string;
  /** Values for the inputs of these names, wherever the pack has them. */
  settings?: Record<string, number>;
  /** The same, for doing without the pack's speed LoRA where that is not installed. */
  withoutLora?: Record<string, number>;
}

type Row = FamilyPack & { suits?(model: ModelFacts): boolean };

const is =
  (wanted?: string) =>
  ({ variant }: ModelFacts) =>
    variant === wanted;
/** For what shapes cannot tell, such as whether a model was distilled. */
const named =
  (pattern: RegExp) =>
  ({ name }: ModelFacts) =>
    pattern.test(name);
const isQwenEdit = (model: ModelFacts): boolean => model.variant === "edit" || named(/edit/i)(model);
const isWanExpert = (variant?: string) => (model: ModelFacts) =>
  model.variant === variant && noiseOf(model.name) !== undefined;
const isCheckpoint = ({ folder }: ModelFacts): boolean => folder === "checkpoints";

const UNDISTILLED = { steps: 20, cfg: 4 };
const KLEIN: Row[] = [
  { task: "text-to-image", pack: "flux2-klein", suits: named(/base/i), settings: UNDISTILLED },
  { task: "text-to-image", pack: "flux2-klein" },
  { task: "image-edit", pack: "flux2-klein-edit", suits: named(/base/i), settings: UNDISTILLED },
  { task: "image-edit", pack: "flux2-klein-edit" },
];

/** The first row that suits a model is taken. The families are in the order that `auto:` prefers. */
const ROWS: Partial<Record<FamilyName, Row[]>> = {
  "Z-Image": [
    { task: "text-to-image", pack: "z-image", suits: named(/base|z.image.(bf16|fp\d|q\d)/i) },
    { task: "text-to-image", pack: "z-image-turbo" },
  ],
  "Krea 2": [{ task: "text-to-image", pack: "krea2-turbo" }],
  "Flux.2 klein 9B": KLEIN,
  "Flux.2 klein 4B": KLEIN,
  "Qwen-Image": [
    {
      task: "text-to-image",
      pack: "qwen-image",
      suits: (model) => !model.variant && !isQwenEdit(model),
      withoutLora: UNDISTILLED,
    },
    { task: "image-edit", pack: "qwen-image-edit", suits: isQwenEdit, withoutLora: UNDISTILLED },
  ],
  "Flux.2 dev": [{ task: "text-to-image", pack: "flux2-dev" }],
  "Flux.1": [
    { task: "text-to-image", pack: "flux1-krea-dev", suits: is("schnell"), settings: { steps: 4 } },
    { task: "text-to-image", pack: "flux1-krea-dev", suits: is("dev") },
    { task: "inpainting", pack: "flux1-fill-inpaint", suits: is("fill") },
    { task: "outpainting", pack: "flux1-fill-outpaint", suits: is("fill") },
    { task: "outpainting", pack: "flux1-fill-outpaint", suits: is("fill") },
  ],
  "LTX-2": [
    { task: "text-to-video", pack: "ltx-2.3-t2v", suits: isCheckpoint },
    { task: "image-to-video", pack: "ltx-2.3-i2v", suits: isCheckpoint },
  ],
  "MiniMax H3": [
    { task: "text-to-video", pack: "minimax-h3-t2v" },
    { task: "image-to-video", pack: "minimax-h3-i2v" },
  ],
  "Wan 14B": [
    { task: "text-to-video", pack: "wan-2.2-t2v", suits: isWanExpert() },
    { task: "image-to-video", pack: "wan-2.2-i2v", suits: isWanExpert("i2v") },
  ],
  "Wan 5B": [{ task: "text-to-video", pack: "wan-2.2-5b", suits: is() }],
  "ACE-Step 1.5": [{ task: "text-to-audio", pack: "ace-step-1.5", suits: isCheckpoint }],
  SeedVR2: [{ task: "image-upscale", pack: "upscale-seedvr2" }],
};

export const PACK_FAMILIES = Object.keys(ROWS) as FamilyName[];

/** One for each task that the model can do. */
export function packsFor(model: ModelFacts): FamilyPack[] {
  const rows = ((model.family && ROWS[model.family]) || []).filter(({ suits }) => suits?.(model) ?? true);
  return rows.filter((row) => rows.find(({ task }) => task === row.task) === row);
}
