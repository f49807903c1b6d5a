// One file of a result, as large as there is room for.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type MediaFile, PART_BYTES } from "../../../features/gallery/facts.ts";
import { type Loaded, useKeys, useMedia } from "../hooks.ts";
import { host } from "../server.ts";
import { Button, Icon } from "./button.tsx";
import { Loading, Notice } from "./notice.tsx";
import { Wipe } from "./wipe.tsx";
import { Zoomable } from "./zoom.tsx";

const SCALED_SIDE = 1280;
/** In a chat, a larger picture is read whole only for zooming. */
const EAGER_BYTES = 6_000_000;

/** In a chat, a scaled copy stands in while a large original is on its way. */
export function usePicture(file: MediaFile | undefined, needsPixels = false): Loaded<string> & { isWhole: boolean } {
  const bytes = host.isChat ? (file?.bytes ?? EAGER_BYTES) : 0;
  const scaled = useMedia(bytes > PART_BYTES ? file : undefined, SCALED_SIDE);
  const hasTurn = bytes <= PART_BYTES || scaled.error || (scaled.value && (needsPixels || bytes <= EAGER_BYTES));
  const whole = useMedia(hasTurn ? file : undefined);
  return { value: whole.value ?? scaled.value, error: whole.error, isWhole: Boolean(whole.value) };
}

function Unshown({ file, error }: { file: MediaFile; error?: string }): VNode {
  return (
    <Notice icon={file.kind} title={file.name}>
      {error ?? "It cannot be shown here. It may have been deleted, or be in a format that browsers do not read."}
    </Notice>
  );
}

function Picture({ file, before }: { file: MediaFile; before?: MediaFile }): VNode {
  const [isZoomed, setZoomed] = useState(false);
  const [wantsWipe, setWipe] = useState(true);
  const [size, setSize] = useState("");
  const [broken, setBroken] = useState<"before" | "after">();
  const { value, error, isWhole } = usePicture(file, isZoomed);
  const earlier = usePicture(broken ? undefined : before).value;
  const isWiping = wantsWipe && !isZoomed;
  const toggleZoom = (): void => setZoomed(!isZoomed);
  useKeys({ z: toggleZoom });
  if (broken === "after" || (error && !value)) return <Unshown file={file} error={error} />;
  if (!value) return <Loading />;
  const onError = (): void => setBroken("after");
  return (
    <>
      {earlier && isWiping ? (
        <Wipe
          left={{ src: earlier, name: "Before", onError: () => setBroken("before") }}
          right={{ src: value, name: "After", onError }}
        />
      ) : (
        <Zoomable
          {...{ src: value, alt: file.name, isZoomed, onError, onToggle: toggleZoom }}
          onLoad={({ naturalWidth, naturalHeight }) => isWhole && setSize(`${naturalWidth} × ${naturalHeight}`)}
        />
      )}
      <div class="tools">
        {(size || isZoomed) && <span>{isZoomed && !isWhole ? (error ?? "Loading full size") : size}</span>}
        {earlier && (
          <Button
            icon="compare"
            label="Before and after"
            isPressed={isWiping}
            onClick={() => [setWipe(!isWiping), setZoomed(false)]}
          />
        )}
        <Button icon="zoom" label="Full pixels" isPressed={isZoomed} onClick={toggleZoom} />
      </div>
    </>
  );
}

function Player({ file }: { file: MediaFile }): VNode {
  const { value, error } = useMedia(file);
  const [isBroken, setBroken] = useState(false);
  if (error || isBroken) return <Unshown file={file} error={error} />;
  if (!value) return <Loading />;
  const shared = { src: value, controls: true, "aria-label": file.name, onError: () => setBroken(true) };
  if (file.kind === "video") return <video {...shared} loop autoplay muted playsInline />;
  return (
    <div class="notice">
      <Icon name="audio" />
      <h2>{file.name}</h2>
      <audio {...shared} />
    </div>
  );
}

/** Give it the file's key as its own, so that nothing of one file is left over for the next. */
export function FileView({ file, before }: { file: MediaFile; before?: MediaFile }): VNode {
  if (file.kind === "image") return <Picture file={file} before={before} />;
  return file.kind === "other" ? <Unshown file={file} error="Save it to open it." /> : <Player file={file} />;
}
