// An edit may give a loader a file on this machine, or a past run's. The server needs it under a name of its own.
import { Refusal } from "../../base/errors.ts";
import type { MediaKind } from "../../media/kind.ts";
import type { Context } from "../../services/context.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { compile } from "../../workflow/compile/index.ts";
import { type Document, graphsOf, MODE, type WidgetAddress } from "../../workflow/document.ts";
import type { Operation } from "../../workflow/edit/index.ts";
import { mediaKindOf } from "../../workflow/validate/values.ts";
import { setWidget } from "../../workflow/widgets.ts";
import { Inputs } from "../runs/inputs.ts";
import { isLocalFile } from "../runs/upload.ts";

interface LoaderWidget {
  address: WidgetAddress;
  value: string;
  kind: MediaKind;
}

async function localMediaIn(operations: Operation[], context: Context): Promise<string[]> {
  const texts = operations
    .flatMap(({ values = {} }) => Object.values(values))
    .filter((value) => typeof value === "string");
  const isLocal = async (text: string): Promise<boolean> =>
    /^run:/i.test(text) || (/\.\w{2,5}["']?$/.test(text) && isLocalFile(text, context).catch(() => false));
  return (await Promise.all(texts.map(async (text) => ((await isLocal(text)) ? text : [])))).flat();
}

/** The widgets that give these values to loaders, those that are muted or bypassed included. */
function loaderWidgets(document: Document, catalogue: Catalogue, values: string[]): LoaderWidget[] {
  const allActive = structuredClone(document);
  for (const node of graphsOf(allActive).flatMap(({ nodes }) => nodes)) node.mode = MODE.active;
  const { prompt, sources } = compile(allActive, catalogue);
  return Object.entries(prompt).flatMap(([id, { class_type, inputs }]) => {
    const { required, optional } = catalogue.get(class_type)?.input ?? {};
    return Object.entries({ ...required, ...optional }).flatMap(([name, spec]) => {
      const value = values.find((each) => each === inputs[name]);
      const [address, kind] = [sources.get(id)?.get(name), mediaKindOf(class_type, name, spec)];
      return value && address && kind ? { address, value, kind } : [];
    });
  });
}

/** Uploads such files, and sets their loaders to the server's names in the document itself. */
export async function uploadMediaOf(
  operations: Operation[],
  document: Document,
  catalogue: Catalogue,
  context: Context,
): Promise<void> {
  const local = await localMediaIn(operations, context);
  if (local.length === 0) return;
  const widgets = loaderWidgets(document, catalogue, local);
  const files = new Inputs(context);
  async function setNames(): Promise<void> {
    for (const { address, value, kind } of widgets)
      setWidget(document, catalogue, address, await files.nameFor(value, kind, catalogue));
  }
  await setNames().catch((error: unknown) => {
    if (error instanceof Refusal) error.message = `Nothing was changed. ${error.message}`;
    throw error;
  });
  if (await files.send()) await setNames();
}
