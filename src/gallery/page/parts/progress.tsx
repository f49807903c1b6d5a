import type { VNode } from "preact";
import type { Progress } from "../../../features/gallery/facts.ts";
import { announce, callTool, note } from "../server.ts";
import { Button } from "./button.tsx";

/** How work that is under way stands, and the button that stops it. */
export function ProgressLine({ id, progress: { message, fraction } }: { id: string; progress: Progress }): VNode {
  async function stop(): Promise<undefined> {
    await callTool("interrupt_workflow", { prompt_id: id });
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
