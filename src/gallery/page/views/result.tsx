// One run: its progress, then its files, what it was made with, and what can be done with it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { MediaFile, Progress, Result } from "../../../features/gallery/facts.ts";
import { useKeys, useMedia } from "../hooks.ts";
import { Bar } from "../parts/bar.tsx";
import { Button } from "../parts/button.tsx";
import { STATUS_NAMES, Thumbnail } from "../parts/card.tsx";
import { Loading, Notice } from "../parts/notice.tsx";
import { ProgressLine } from "../parts/progress.tsx";
import { RunButton } from "../parts/run-button.tsx";
import { FileView } from "../parts/stage.tsx";
import { announce, ask, callTool, host, note } from "../server.ts";
import { neighbours, route } from "../store.ts";
import { Details } from "./details.tsx";
import { Form } from "./form.tsx";
import { Inpaint } from "./inpaint.tsx";

/** Without this year, for which a narrow bar has no room. */
function timeOf(date: Date): string {
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}

function Live({ progress: { preview } }: { progress: Progress }): VNode {
  const { value } = useMedia(preview);
  // The last preview stays while the picture is decoded and saved.
  const [shown, setShown] = useState<string>();
  return (
    <>
      {value && <img hidden src={value} alt="" onLoad={() => setShown(value)} />}
      {shown ? <img class="live" src={shown} alt="Live preview" /> : <Loading>Working</Loading>}
    </>
  );
}

function NoFiles({ result: { status, error, texts } }: { result: Result }): VNode {
  if (status === "succeeded" || status === "incomplete")
    return <Notice icon="other" title={texts.length ? "It made only text" : "It made no files"} />;
  if (status === "cancelled") return <Notice icon="stop" title="Stopped before it made anything" />;
  return (
    <Notice icon="failed" title={error?.where ? `Failed at ${error.where}` : STATUS_NAMES[status]}>
      {error?.message ?? "ComfyUI no longer knows this run. It may have been restarted."}
    </Notice>
  );
}

async function openInEditor({ id, server }: Result): Promise<string> {
  await callTool("canvas", { action: "open", server });
  await callTool("canvas", { action: "load", workflow_ref: `run:${id}`, new_tab: true });
  note(`opened run:${id} in ComfyUI's editor.`);
  return "It is open in ComfyUI.";
}

interface ActionProps {
  result: Result;
  file?: MediaFile;
  setMode(mode: "form" | "inpaint"): void;
}

function Actions({ result, file, setMode }: ActionProps): VNode {
  const { id, seeds, canRun, groupId, files } = result;
  const which = file && files.length > 1 ? file.ref : `run:${id}`;
  return (
    <div class="actions">
      {seeds.length > 0 && (
        <RunButton icon="again" request={() => ({ workflow_ref: `run:${id}`, overrides: { seed: "random" } })}>
          New seed
        </RunButton>
      )}
      <Button
        icon="tell"
        label="This one: tell the assistant"
        onClick={() => announce(() => host.tell(`This one: ${which}`))}
      >
        This one
      </Button>
      {canRun && (
        <Button icon="sliders" onClick={() => setMode("form")}>
          Change
        </Button>
      )}
      {file?.kind === "image" && (
        <Button icon="brush" onClick={() => setMode("inpaint")}>
          Inpaint
        </Button>
      )}
      <Button icon="compare" onClick={() => host.go({ q: route.value?.q, id: groupId, vs: id })}>
        Compare
      </Button>
      {canRun && (
        <Button icon="editor" label="Open in ComfyUI's editor" onClick={() => announce(() => openInEditor(result))}>
          Editor
        </Button>
      )}
    </div>
  );
}

export function ResultView({ result }: { result: Result }): VNode {
  const { id, status, files, progress, before, groupId, seconds = 0, createdAt } = result;
  const [chosen, setChosen] = useState(0);
  const [mode, setMode] = useState<"form" | "inpaint">();
  const [isStarred, setStarred] = useState(result.isStarred);
  const file = progress ? undefined : files[chosen];
  const leave = (): void => setMode(undefined);

  const star = (): Promise<void> =>
    announce(async () => {
      await ask("star", { id, isStarred: !isStarred });
      setStarred(!isStarred);
      note(`${isStarred ? "took the star from" : "starred"} prompt_id ${id}.`);
      return undefined;
    });
  const [previous, next] = [-1, 1].map((step) => {
    const other = !mode && neighbours.value(id, step);
    return other ? () => host.go({ q: route.value?.q, id: other }, { replace: true }) : undefined;
  });
  useKeys({ s: star, ArrowLeft: previous, ArrowRight: next });

  if (mode === "inpaint" && file) return <Inpaint result={result} file={file} leave={leave} />;
  const took = seconds >= 0.1 && status === "succeeded" ? ` in ${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : "";
  const title = (
    <>
      {STATUS_NAMES[progress ? "unfinished" : status] + took}
      <small>{timeOf(new Date(createdAt))}</small>
    </>
  );
  return (
    <main class="screen">
      <Bar title={title} back={mode ? leave : undefined}>
        {(previous || next) && (
          <Button icon="previous" label="Previous" isDisabled={!previous} onClick={() => previous?.()} />
        )}
        {(previous || next) && <Button icon="next" label="Next" isDisabled={!next} onClick={() => next?.()} />}
        {groupId && <Button icon="grid" label="All of its sweep or batch" onClick={() => host.go({ id: groupId })} />}
        {!groupId && host.isChat && <Button icon="grid" label="All results" onClick={() => host.go({})} />}
        <Button icon="star" label="Star" isPressed={isStarred} onClick={star} />
        {file && <Button icon="save" label="Save" onClick={() => announce(() => host.save(file))} />}
      </Bar>
      <div class="split">
        <section class="viewer">
          <div class={progress || (file && file.kind !== "audio") ? "stage" : "stage low"}>
            {progress && <Live progress={progress} />}
            {file && <FileView key={file.key} file={file} before={before} />}
            {!progress && !file && <NoFiles result={result} />}
          </div>
          {file && files.length > 1 && (
            <div class="strip">
              {files.map((each, index) => (
                <button
                  key={each.key}
                  type="button"
                  class="cover"
                  aria-label={each.name}
                  aria-pressed={index === chosen}
                  onClick={() => setChosen(index)}
                >
                  <Thumbnail file={each} />
                </button>
              ))}
            </div>
          )}
        </section>
        <aside>
          {progress && <ProgressLine id={id} progress={progress} />}
          {mode === "form" && <Form id={id} leave={leave} />}
          {!mode && !progress && <Actions result={result} file={file} setMode={setMode} />}
          {!mode && <Details result={result} file={file} />}
        </aside>
      </div>
    </main>
  );
}
