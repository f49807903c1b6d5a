// A sweep as its labelled grid, or a batch as it fills.
import type { VNode } from "preact";
import { GROUP_PAGE, type Group } from "../../../features/gallery/facts.ts";
import { Bar, Choosing } from "../parts/bar.tsx";
import { Button } from "../parts/button.tsx";
import { CardTile, moveFocus } from "../parts/card.tsx";
import { ProgressLine } from "../parts/progress.tsx";
import { neighbours } from "../store.ts";

interface Props {
  group: Group;
  offset: number;
  setOffset(offset: number): void;
}

export function GroupView({ group, offset, setOffset }: Props): VNode {
  const { type, id, cards, columns, total, done, failed, incomplete = 0, progress, reason } = group;
  const ids = cards.flatMap((card) => card.id ?? []);
  const onOpen = (): void =>
    neighbours.set((from, step) => (ids.includes(from) ? ids[ids.indexOf(from) + step] : undefined));
  const counts = [`${done} of ${total} done`, incomplete && `${incomplete} incomplete`, failed && `${failed} failed`];
  const title = (
    <>
      {type === "sweep" ? "Sweep" : "Batch"}
      <small>{counts.filter(Boolean).join(", ")}</small>
    </>
  );
  return (
    <main class="screen">
      <Bar title={title}>
        {total > GROUP_PAGE && (
          <>
            <Button
              icon="previous"
              label="Earlier rows"
              isDisabled={offset === 0}
              onClick={() => setOffset(offset - GROUP_PAGE)}
            />
            <small>{`${offset + 1}–${Math.min(total, offset + GROUP_PAGE)}`}</small>
            <Button
              icon="next"
              label="Later rows"
              isDisabled={offset + GROUP_PAGE >= total}
              onClick={() => setOffset(offset + GROUP_PAGE)}
            />
          </>
        )}
      </Bar>
      <Choosing />
      {progress && (
        <ProgressLine
          id={id}
          progress={{ ...progress, fraction: (done + incomplete + failed + (progress.fraction ?? 0)) / (total || 1) }}
        />
      )}
      {reason && (
        <p class="held refused" role="alert">
          {reason}
        </p>
      )}
      <div class="scroller">
        <fieldset
          class={`grid ${columns ? "fixed" : type}`}
          aria-label="Results"
          style={{ "--columns": columns ?? total, "--rows": columns && Math.ceil(total / columns) }}
          onKeyDown={moveFocus}
        >
          {cards.map((card, index) => (
            <CardTile key={offset + index} card={card} onOpen={onOpen} />
          ))}
        </fieldset>
      </div>
    </main>
  );
}
