// A picture that fits its frame, or shows its full pixels and is dragged about.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** A press that moves further than this is a drag, not a click. */
const CLICK_SLACK = 4;

interface Props {
  src: string;
  alt: string;
  isZoomed: boolean;
  onToggle(): void;
  onLoad(image: HTMLImageElement): void;
  onError(): void;
}

export function Zoomable({ src, alt, isZoomed, onToggle, onLoad, onError }: Props): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const spot = useRef({ x: 0.5, y: 0.5 });
  const moved = useRef(0);

  function centre(): void {
    const box = frame.current;
    if (!box || !isZoomed) return;
    box.scrollTo(
      spot.current.x * box.scrollWidth - box.clientWidth / 2,
      spot.current.y * box.scrollHeight - box.clientHeight / 2,
    );
    // Arrow keys then scroll it.
    box.focus({ preventScroll: true });
  }
  useLayoutEffect(centre, [isZoomed]);

  function release({ offsetX, offsetY, target, button }: PointerEvent): void {
    if (moved.current > CLICK_SLACK || button !== 0 || !(target instanceof HTMLImageElement)) return;
    const { clientWidth, clientHeight, naturalWidth, naturalHeight } = target;
    const scale = Math.min(clientWidth / naturalWidth, clientHeight / naturalHeight);
    spot.current = {
      x: 0.5 + (offsetX - clientWidth / 2) / (naturalWidth * scale),
      y: 0.5 + (offsetY - clientHeight / 2) / (naturalHeight * scale),
    };
    onToggle();
  }

  function drag({ buttons, movementX, movementY, pointerType }: PointerEvent): void {
    moved.current = buttons ? moved.current + Math.hypot(movementX, movementY) : 0;
    if (buttons && pointerType !== "touch") frame.current?.scrollBy(-movementX, -movementY);
  }

  return (
    <div
      ref={frame}
      class={isZoomed ? "frame zoomed" : "frame"}
      tabIndex={-1}
      onPointerDown={() => (moved.current = 0)}
      onPointerMove={drag}
      onPointerUp={release}
    >
      <img
        src={src}
        alt={alt}
        draggable={false}
        onError={onError}
        onLoad={({ currentTarget }) => {
          centre();
          onLoad(currentTarget);
        }}
      />
    </div>
  );
}
