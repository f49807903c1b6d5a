// Two results side by side, and the values that set them apart.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Context, Picture } from "../../services/context.ts";
import type { Output } from "../../services/store/run.ts";
import { type Difference, diffPrompts } from "../../workflow/diff.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { shortId } from "../runs/find.ts";
import { promptInFile, promptOfRun } from "../runs/outside.ts";
import { cellPictureOf, sheetOf } from "../runs/previews.ts";
import { type Subject, subjectOf, type Target, targetNamed } from "../runs/show/subject.ts";

export interface Side {
  /** A run's id, or a file's name. */
  name: string;
  picture?: Output;
  seconds?: number;
  /** Unset if nothing tells how it was made. */
  prompt?: Prompt;
}

export interface Comparison {
  /** The one that is compared to, then the one that is shown. */
  sides: [Side, Side];
  /** From the first to the second. Unset if either prompt is unknown. */
  differences?: Difference[];
  sheet?: Picture;
}

async function sideOf({ run, chosen }: Subject, context: Context): Promise<Side> {
  const [first] = chosen;
  const picture = chosen.find(({ filename }) => kindOfName(filename) === "image");
  if (run)
    return { name: shortId(run.id), picture, seconds: run.outcome.seconds, prompt: await promptOfRun(run, context) };
  return {
    name: first?.filename ?? "",
    picture,
    prompt: first?.path ? await promptInFile(first.path, context) : undefined,
  };
}

export async function compareResults(target: Target, other: string, context: Context): Promise<Comparison> {
  const read = async (each: Target): Promise<Side> => sideOf(await subjectOf(each, context), context);
  const sides = await Promise.all([read(targetNamed(other)), read(target)]);
  const [before, after] = sides;
  const cells = await Promise.all(
    sides.map(async ({ name, picture }) => ({
      image: picture && (await cellPictureOf(picture, context)),
      label: [name],
    })),
  );
  const hasPicture = cells.some(({ image }) => image);
  const differences = before.prompt && after.prompt && diffPrompts(before.prompt, after.prompt);
  if (!hasPicture && !differences) {
    throw new Refusal(
      "unsupported",
      `${quote(before.name)} and ${quote(after.name)} have neither pictures nor values to compare.`,
    );
  }
  return { sides, differences, sheet: hasPicture ? await sheetOf(cells, 2) : undefined };
}
