import type { VNode } from "preact";
import type { Progress } from "../../../features/gallery/facts.ts";
import { announce, host, note, outcomeOf, textOf } from "../server.ts";
import { Button } from "./button.tsx";

/** How work that is under way stands, and the button that stops it. */
export function ProgressLine({ id, progress: { message, fraction } }: { id: string; progress: Progress }): VNode {
  async function stop(): Promise<undefined> {
    const result = await host.callTool("comfyui_interrupt_workflow", { prompt_id: id });
    if (outcomeOf(result).plan) throw new Error("It was not started through comfy-easel. Stop it in ComfyUI.");
    if (result.isError) throw new Error(textOf(result));
    note(`stopped prompt_id ${id}.`);
  }
  return (
    <div class="progress">
      <div>
        <p>{message}</p>
        <div class="track" role="progressbar" aria-label="Progress" aria-valuemax={1} aria-valuenow={fraction}>
          <div style={{ width: fraction === undefined ? "" : `${fraction * 100}%` }} />
        </div>
      </div>
      <Button icon="stop" onClick={() => announce(stop)}>
        Stop
      </Button>
    </div>
  );
}
