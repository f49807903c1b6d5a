// One result in a grid.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Card, MediaFile, Status } from "../../../features/gallery/facts.ts";
import { useMedia } from "../hooks.ts";
import { host } from "../server.ts";
import { route } from "../store.ts";
import { Icon } from "./button.tsx";

const THUMBNAIL_SIDE = 400;
/** In a chat a video's first frame costs the whole file. */
const LARGEST_CHAT_VIDEO = 3_000_000;

export const STATUS_NAMES: Record<Status, string> = {
  succeeded: "Done",
  incomplete: "Incomplete",
  failed: "Failed",
  cancelled: "Stopped",
  unfinished: "Under way",
  lost: "Lost",
};

export function Thumbnail({ file }: { file: MediaFile }): VNode {
  const { kind, bytes = Infinity } = file;
  const isShown = kind === "image" || (kind === "video" && (!host.isChat || bytes <= LARGEST_CHAT_VIDEO));
  const { value, error } = useMedia(isShown ? file : undefined, kind === "image" ? THUMBNAIL_SIDE : undefined);
  const [isBroken, setBroken] = useState(false);
  const onError = (): void => setBroken(true);
  if (!isShown || error || isBroken) return <Icon name={kind} />;
  if (!value) return <span class="pulse" />;
  if (kind === "image") return <img src={value} alt="" loading="lazy" draggable={false} onError={onError} />;
  return <video src={value} muted preload="metadata" tabIndex={-1} onError={onError} />;
}

export function CardTile({ card, onOpen }: { card: Card; onOpen?(): void }): VNode {
  const { id, status, caption, cover, fileCount = 0, isStarred } = card;
  function open(): void {
    onOpen?.();
    const vs = route.value?.vs;
    host.go({ q: route.value?.q, id, vs }, { replace: Boolean(vs) });
  }
  return (
    <button type="button" class={`card ${status}`} data-id={id} disabled={!id} title={caption} onClick={open}>
      <span class="cover">
        {cover && <Thumbnail key={cover.key} file={cover} />}
        {!cover && status === "unfinished" && <span class="pulse" />}
        {!cover && status !== "unfinished" && (
          <Icon name={status === "failed" ? "failed" : status === "cancelled" ? "stop" : "other"} />
        )}
        <span class="tags">
          {status !== "succeeded" && <span>{id || status === "failed" ? STATUS_NAMES[status] : "Not run yet"}</span>}
          {cover?.kind === "video" && <span>Video</span>}
          {fileCount > 1 && <span>{fileCount} files</span>}
          {isStarred && (
            <span class="starred" role="img" aria-label="Starred">
              <Icon name="star" />
            </span>
          )}
        </span>
      </span>
      <span class="caption">{caption || id?.slice(0, 8)}</span>
    </button>
  );
}

/** Arrow keys move through a grid of cards. */
export function moveFocus(event: KeyboardEvent): void {
  const grid = event.currentTarget as HTMLElement;
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const cards = [...grid.children] as HTMLElement[];
  cards[cards.indexOf(event.target as HTMLElement) + step]?.focus();
}
