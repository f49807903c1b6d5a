// Two results in one frame or side by side, and the values that differ.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { MediaFile, Result } from "../../../features/gallery/facts.ts";
import { useLoaded } from "../hooks.ts";
import { Bar } from "../parts/bar.tsx";
import { Button } from "../parts/button.tsx";
import { Loading, Notice } from "../parts/notice.tsx";
import { FileView, usePicture } from "../parts/stage.tsx";
import { Wipe } from "../parts/wipe.tsx";
import { announce, ask, host } from "../server.ts";
import { route } from "../store.ts";
import { nameOf } from "./details.tsx";

function Slider({ files: [a, b] }: { files: (MediaFile | undefined)[] }): VNode {
  const [left, right] = [usePicture(a), usePicture(b)];
  const error = left.error ?? right.error;
  if (error) return <Notice icon="failed" title={error} />;
  if (!left.value || !right.value) return <Loading />;
  return <Wipe left={{ src: left.value, name: "A" }} right={{ src: right.value, name: "B" }} />;
}

export function Compare({ result, other }: { result: Result; other: string }): VNode {
  const [isSliding, setSliding] = useState(false);
  const { value, error } = useLoaded(other, () =>
    Promise.all([ask("view", { id: other }), ask("compare", { id: result.id, other })]),
  );
  const [first, { changes } = { changes: undefined }] = value ?? [];
  const sides = first?.type === "result" ? [first, result] : [];
  const files = sides.map((side) => side.files[0]);
  const canSlide = files.length > 0 && files.every((file) => file?.kind === "image");
  return (
    <main class="screen">
      <Bar title="Compare">
        {canSlide && (
          <Button icon="compare" isPressed={isSliding} onClick={() => setSliding(!isSliding)}>
            Slider
          </Button>
        )}
      </Bar>
      {error && <Notice icon="failed" title={error} />}
      {!error && !value && <Loading />}
      {value && (
        <div class="split">
          <section class="viewer pair">
            {isSliding ? (
              <div class="stage">
                <Slider files={files} />
              </div>
            ) : (
              files.map((file, index) => (
                <div key={index} class="stage">
                  {file ? <FileView file={file} /> : <Notice icon="other" title="It made no files" />}
                  <span class="side">{"AB"[index]}</span>
                </div>
              ))
            )}
          </section>
          <aside>
            <div class="actions">
              {sides.map(({ id }, index) => (
                <Button key={index} icon="tell" onClick={() => announce(() => host.tell(`This one: run:${id}`))}>
                  Choose {"AB"[index]}
                </Button>
              ))}
              {sides.map(({ id }, index) => (
                <Button key={index} onClick={() => host.go({ q: route.value?.q, id })}>
                  Open {"AB"[index]}
                </Button>
              ))}
            </div>
            {!changes && <p class="muted">Nothing tells how one of them was made.</p>}
            {changes?.length === 0 && <p class="muted">They ran with the same values.</p>}
            <dl class="changes">
              {changes?.map(({ name, from, to }, index) => (
                <div key={index}>
                  <dt>{nameOf(name)}</dt>
                  <dd data-side="A">{from || "none"}</dd>
                  <dd data-side="B">{to || "none"}</dd>
                </div>
              ))}
            </dl>
          </aside>
        </div>
      )}
    </main>
  );
}
