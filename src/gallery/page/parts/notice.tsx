// The empty, loading and error states.
import type { ComponentChildren, VNode } from "preact";
import { Button, Icon, type IconName } from "./button.tsx";

interface Props {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
  retry?(): void;
}

export function Notice({ icon, title, children, retry }: Props): VNode {
  return (
    <div class="notice" role={icon === "failed" ? "alert" : "status"}>
      <Icon name={icon} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {retry && <Button onClick={retry}>Try again</Button>}
    </div>
  );
}

export function Loading({ children = "Loading" }: { children?: string }): VNode {
  return (
    <div class="notice" role="status">
      <span class="spinner" />
      <p>{children}</p>
    </div>
  );
}
