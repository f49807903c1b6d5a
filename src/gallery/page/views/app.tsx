// Chooses the screen.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { useView } from "../hooks.ts";
import type { ToolResult } from "../hosts/host.ts";
import { Bar } from "../parts/bar.tsx";
import { Button } from "../parts/button.tsx";
import { Loading, Notice } from "../parts/notice.tsx";
import { host, outcomeOf, textOf } from "../server.ts";
import { reply, route, toast, useStore } from "../store.ts";
import { Compare } from "./compare.tsx";
import { GroupView } from "./group.tsx";
import { History } from "./history.tsx";
import { ResultView } from "./result.tsx";

const TOAST_MS = 4000;

/** A reply that names no result: a dry run, a refusal, a crop, a download. */
function PlainReply({ result }: { result?: ToolResult }): VNode {
  if (!result) return <Loading>Working</Loading>;
  const { plan } = outcomeOf(result);
  const pictures = result.content?.filter(({ type }) => type === "image") ?? [];
  return (
    <main class="plain">
      {pictures.map(({ data, mimeType }) => (
        <img key={data} src={`data:${mimeType};base64,${data}`} alt="" />
      ))}
      {plan && <h2>This needs your consent. Tell the assistant whether to go ahead.</h2>}
      <p class={result.isError && !plan ? "held refused" : "muted"}>{plan ?? textOf(result)}</p>
    </main>
  );
}

function Work({ id, vs }: { id: string; vs?: string }): VNode {
  const [offset, setOffset] = useState(0);
  const { value, error, retry } = useView(id, offset);
  if (value?.type === "result") return vs ? <Compare result={value} other={vs} /> : <ResultView result={value} />;
  if (value) return <GroupView group={value} offset={offset} setOffset={setOffset} />;
  // The call may be about work that is no run, or the client may let the page call nothing.
  if (error && host.isChat && !host.back()) return <PlainReply result={reply.value} />;
  return (
    <main class="screen">
      <Bar />
      {error ? (
        <Notice icon="failed" title="This result could not be shown" retry={retry}>
          {error}
        </Notice>
      ) : (
        <Loading />
      )}
    </main>
  );
}

function Toast(): VNode {
  const shown = useStore(toast);
  // An effect is cleaned up late, so the timer of one toast can still fire after the next has come.
  function close(): void {
    if (toast.value === shown) toast.set(undefined);
  }
  useEffect(() => {
    const timer = shown && !shown.isError ? setTimeout(close, TOAST_MS + shown.text.length * 50) : 0;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <div class="toast">
          <p>{shown.text}</p>
          <Button icon="close" label="Dismiss" onClick={close} />
        </div>
      )}
    </div>
  );
}

export function App(): VNode {
  const [at, result] = [useStore(route), useStore(reply)];
  // An error stays until it is dismissed, but it is about the screen that it was raised on.
  useLayoutEffect(() => toast.set(undefined), [at]);
  return (
    <>
      {!at && <PlainReply result={result} />}
      {at?.id && <Work key={at.id} id={at.id} vs={at.vs} />}
      {at && !at.id && <History query={at.q ?? ""} />}
      <Toast />
    </>
  );
}
