// Painting a mask over a picture, with a pointer or the keyboard. Points are in the picture's own pixels.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Size {
  width: number;
  height: number;
}

type Point = [x: number, y: number];

export interface Stroke {
  points: Point[];
  width: number;
  erases: boolean;
}

function draw(canvas: HTMLCanvasElement, strokes: Stroke[], colour: string): CanvasRenderingContext2D {
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.reset();
  Object.assign(pen, { lineCap: "round", lineJoin: "round", strokeStyle: colour });
  for (const { points, width, erases } of strokes) {
    Object.assign(pen, { lineWidth: width, globalCompositeOperation: erases ? "destination-out" : "source-over" });
    pen.beginPath();
    // The nudge makes a single point a dot, since a line of no length is not drawn.
    for (const [x, y] of points) for (const nudge of [0, 0.01]) pen.lineTo(x + nudge, y);
    pen.stroke();
  }
  return pen;
}

/** A PNG in base64, white where it was painted and black elsewhere. */
export function maskOf(strokes: Stroke[], size: Size): string {
  const canvas = Object.assign(document.createElement("canvas"), size);
  const pen = draw(canvas, strokes, "#fff");
  Object.assign(pen, { globalCompositeOperation: "destination-over", fillStyle: "#000" });
  pen.fillRect(0, 0, size.width, size.height);
  return canvas.toDataURL().split(",")[1] ?? "";
}

interface Props {
  size: Size;
  brush: Omit<Stroke, "points">;
  strokes: Stroke[];
  setStrokes(change: (strokes: Stroke[]) => Stroke[]): void;
}

export function MaskCanvas({ size, brush, strokes, setStrokes }: Props): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDown = useRef(false);
  const [at, setAt] = useState<Point>([size.width / 2, size.height / 2]);
  useLayoutEffect(() => {
    const pen = draw(canvas.current as HTMLCanvasElement, strokes, "#ff2d6fa0");
    Object.assign(pen, {
      globalCompositeOperation: "source-over",
      strokeStyle: "#fff",
      shadowColor: "#000",
      shadowBlur: 3,
    });
    pen.lineWidth = Math.max(size.width, size.height) / 400;
    pen.beginPath();
    pen.arc(...at, brush.width / 2, 0, 2 * Math.PI);
    pen.stroke();
  });

  function press(point: Point): void {
    isDown.current = true;
    setAt(point);
    setStrokes((all) => [...all, { ...brush, points: [point] }]);
  }

  function move(point: Point): void {
    setAt(point);
    if (!isDown.current) return;
    setStrokes((all) => all.map((each) => (each === all.at(-1) ? { ...each, points: [...each.points, point] } : each)));
  }

  /** The canvas is fitted into its box as the picture is. */
  function pointOf({ offsetX, offsetY }: PointerEvent): Point {
    const { clientWidth, clientHeight } = canvas.current as HTMLCanvasElement;
    const scale = Math.min(clientWidth / size.width, clientHeight / size.height);
    return [
      (offsetX - clientWidth / 2) / scale + size.width / 2,
      (offsetY - clientHeight / 2) / scale + size.height / 2,
    ];
  }

  function onKeyDown(event: KeyboardEvent): void {
    const [x, y] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    const stepped = (from: number, by: number, most: number): number =>
      Math.min(most, Math.max(0, from + (by * brush.width) / 3));
    if (x !== undefined && y !== undefined) move([stepped(at[0], x, size.width), stepped(at[1], y, size.height)]);
    else if (event.key !== " ") return;
    else if (!event.repeat) press(at);
    event.preventDefault();
  }

  const lift = (): void => {
    isDown.current = false;
  };
  return (
    <canvas
      {...size}
      ref={canvas}
      tabIndex={0}
      aria-label="Mask. Arrow keys move the brush, and Space paints while it is held."
      onPointerDown={(event) => [event.currentTarget.setPointerCapture(event.pointerId), press(pointOf(event))]}
      onPointerMove={(event) => move(pointOf(event))}
      onLostPointerCapture={lift}
      onBlur={lift}
      onKeyDown={onKeyDown}
      onKeyUp={({ key }) => key === " " && lift()}
    />
  );
}
