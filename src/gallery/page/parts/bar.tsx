// The line at the top of a screen: the way back, a title, and the screen's own buttons.
import type { ComponentChildren, VNode } from "preact";
import { useKeys } from "../hooks.ts";
import { host } from "../server.ts";
import { route } from "../store.ts";
import { Button } from "./button.tsx";

export function FullScreen(): VNode | undefined {
  return host.toggleFullScreen && <Button icon="expand" label="Full screen" onClick={host.toggleFullScreen} />;
}

interface Props {
  title?: ComponentChildren;
  back?(): void;
  children?: ComponentChildren;
}

export function Bar({ title, back = host.back(), children }: Props): VNode {
  useKeys({ Escape: back });
  return (
    <header class="bar">
      {back && <Button icon="back" label="Back" onClick={back} />}
      <h1>{title}</h1>
      {children}
      <FullScreen />
    </header>
  );
}

/** Shown above a grid while a second result is being chosen. */
export function Choosing(): VNode | undefined {
  if (!route.value?.vs) return undefined;
  return (
    <div class="choosing" role="status">
      Choose the result to compare it with.
      <Button onClick={() => host.back()?.()}>Cancel</Button>
    </div>
  );
}
