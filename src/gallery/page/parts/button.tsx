import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

/** Paths on a grid of 24. */
const ICONS = {
  again: "M20 12a8 8 0 1 1-2.6-5.9M20 4v4.5h-4.5",
  audio: "M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2",
  back: "M19 12H5M11 6l-6 6 6 6",
  brush: "M20 4l-9 9M11 13c-3-1-5 1-5 3s-1 3-3 4c6 1 10-2 8-7z",
  close: "M6 6l12 12M18 6L6 18",
  compare: "M12 3v18M8 6H4v12h4M16 6h4v12h-4",
  editor: "M3 4h7v6H3zM14 14h7v6h-7zM10 7c6 0-2 10 4 10",
  expand: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  failed: "M12 4l9 16H3zM12 10v4M12 17v.1",
  grid: "M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z",
  image: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9v.1",
  next: "M9 5l7 7-7 7",
  other: "M6 3h8l4 4v14H6zM14 3v4h4",
  previous: "M15 5l-7 7 7 7",
  save: "M12 4v11M7 11l5 5 5-5M5 20h14",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
  sliders: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4v6M9 14v6",
  star: "M12 3.5l2.6 5.5 5.9.8-4.3 4.1 1.1 5.9-5.3-2.9-5.3 2.9 1.1-5.9L3.5 9.8l5.9-.8z",
  stop: "M7 7h10v10H7z",
  tell: "M4 5h16v11h-9l-4 4v-4H4zM9 10.5l2 2 4-4",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  video: "M8 5l11 7-11 7z",
  zoom: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5M8 11h6M11 8v6",
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon ${name}-icon`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface Props {
  icon?: IconName;
  /** Its whole name, where it shows only an icon or a short word. */
  label?: string;
  isPrimary?: boolean;
  isPressed?: boolean;
  isDisabled?: boolean;
  /** Until its promise settles, further clicks do nothing, so that a double click queues one run. */
  onClick(): unknown;
  children?: ComponentChildren;
}

export function Button({ icon, label, isPrimary, isPressed, isDisabled, onClick, children }: Props): VNode {
  const [isBusy, setBusy] = useState(false);
  async function click(): Promise<void> {
    const work = isBusy || onClick();
    if (!(work instanceof Promise)) return;
    setBusy(true);
    await work.finally(() => setBusy(false));
  }
  return (
    <button
      type="button"
      class={`button${isPrimary ? " primary" : ""}${children ? "" : " bare"}`}
      title={label}
      aria-label={label}
      aria-pressed={isPressed}
      aria-busy={isBusy}
      disabled={isDisabled}
      onClick={click}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
