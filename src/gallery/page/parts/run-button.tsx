// Starting a run from the page, through the same tool and the same consent as the assistant's.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { host, messageOf, note, outcomeOf, textOf } from "../server.ts";
import { route } from "../store.ts";
import { Button, type IconName } from "./button.tsx";

export interface RunRequest {
  workflow_ref: string;
  overrides: Record<string, unknown>;
  server?: string;
}

interface Props {
  icon: IconName;
  request(): RunRequest | Promise<RunRequest>;
  isDisabled?: boolean;
  children: ComponentChildren;
}

export function RunButton({ icon, request, isDisabled, children }: Props): VNode {
  const [held, setHeld] = useState<{ text: string; agree?(): Promise<void> }>();

  async function run(make: Props["request"], confirm?: string): Promise<void> {
    setHeld(undefined);
    try {
      const args = await make();
      const result = await host.callTool("comfyui_workflow_run", { ...args, confirm, await: false });
      const { id, plan, token } = outcomeOf(result);
      if (plan && token) return setHeld({ text: plan, agree: () => run(() => args, token) });
      if (!id) return setHeld({ text: textOf(result) });
      note(`started prompt_id ${id}: ${args.workflow_ref} with ${JSON.stringify(args.overrides)}`);
      host.go({ q: route.value?.q, id });
    } catch (error) {
      setHeld({ text: messageOf(error) });
    }
  }

  return (
    <>
      <Button icon={icon} isPrimary isDisabled={isDisabled} onClick={() => run(request)}>
        {children}
      </Button>
      {held && (
        <div class={held.agree ? "held" : "held refused"} role="alert">
          <p>{held.text}</p>
          {held.agree && (
            <Button isPrimary onClick={held.agree}>
              Go ahead
            </Button>
          )}
          <Button onClick={() => setHeld(undefined)}>{held.agree ? "Cancel" : "Close"}</Button>
        </div>
      )}
    </>
  );
}
