// Paint over a part of a picture, say what should be there, and run.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { MediaFile, Result } from "../../../features/gallery/facts.ts";
import { useMedia } from "../hooks.ts";
import { Bar } from "../parts/bar.tsx";
import { Button } from "../parts/button.tsx";
import { MaskCanvas, maskOf, type Size, type Stroke } from "../parts/mask.tsx";
import { Loading, Notice } from "../parts/notice.tsx";
import { RunButton, type RunRequest } from "../parts/run-button.tsx";
import { ask } from "../server.ts";

export function Inpaint({ result, file, leave }: { result: Result; file: MediaFile; leave(): void }): VNode {
  const { value: src, error } = useMedia(file);
  const [size, setSize] = useState<Size>();
  const [strokes, setStrokes] = useState<Stroke[]>([]);
  /** As a percentage of the picture's longer side. */
  const [brush, setBrush] = useState(10);
  const [erases, setErases] = useState(false);
  const [prompt, setPrompt] = useState(result.prompt);

  async function request(): Promise<RunRequest> {
    const { mask, workflow } = await ask("mask", { id: result.id, png: maskOf(strokes, size as Size) });
    return {
      workflow_ref: workflow,
      server: result.server,
      overrides: { image: file.ref, mask, positive_prompt: prompt },
    };
  }

  return (
    <main class="screen">
      <Bar title="Paint what should change" back={leave} />
      <div class="split">
        <section class="viewer">
          <div class="stage">
            {error && <Notice icon="failed" title={error} />}
            {!error && !src && <Loading />}
            {src && (
              <img
                src={src}
                alt={file.name}
                onLoad={({ currentTarget }) =>
                  setSize({ width: currentTarget.naturalWidth, height: currentTarget.naturalHeight })
                }
              />
            )}
            {size && (
              <MaskCanvas
                {...{ size, strokes, setStrokes }}
                brush={{ width: (Math.max(size.width, size.height) * brush) / 100, erases }}
              />
            )}
          </div>
        </section>
        <aside>
          <div class="form">
            <div class="actions wide">
              <Button icon="brush" isPressed={!erases} onClick={() => setErases(false)}>
                Paint
              </Button>
              <Button isPressed={erases} onClick={() => setErases(true)}>
                Erase
              </Button>
              <Button icon="undo" isDisabled={strokes.length === 0} onClick={() => setStrokes(strokes.slice(0, -1))}>
                Undo
              </Button>
            </div>
            <div class="field wide">
              <label for="brush">Brush size</label>
              <input
                id="brush"
                type="range"
                min={1}
                max={40}
                value={brush}
                onInput={({ currentTarget }) => setBrush(currentTarget.valueAsNumber)}
              />
            </div>
            <div class="field wide">
              <label for="prompt">What should be there</label>
              <textarea
                id="prompt"
                rows={3}
                value={prompt}
                onInput={({ currentTarget }) => setPrompt(currentTarget.value)}
              />
            </div>
            <div class="actions wide">
              <RunButton icon="video" isDisabled={strokes.every((stroke) => stroke.erases)} request={request}>
                Run
              </RunButton>
              <Button onClick={leave}>Cancel</Button>
            </div>
          </div>
        </aside>
      </div>
    </main>
  );
}
