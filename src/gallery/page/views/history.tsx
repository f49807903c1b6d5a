// The whole history, with its search. Only the rows on screen exist, so memory does not grow with scrolling.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useInterval, useKeys } from "../hooks.ts";
import { Pager } from "../pager.ts";
import { Choosing, FullScreen } from "../parts/bar.tsx";
import { Button, Icon } from "../parts/button.tsx";
import { CardTile, moveFocus } from "../parts/card.tsx";
import { Notice } from "../parts/notice.tsx";
import { host } from "../server.ts";
import { neighbours, route, useStore } from "../store.ts";

/** In pixels. The style sheet has the same gap and caption. */
const [GAP, CAPTION, LEAST_WIDTH, WIDE_WIDTH] = [12, 28, 148, 200];
const SPARE_ROWS = 2;
const TYPING_MS = 250;
const REFRESH_MS = { indexing: 500, usual: 4000 };
const STARRED = /(^|\s)starred(?=\s|$)/i;

let latest: Pager | undefined;

function pagerFor(query: string): Pager {
  latest = latest?.query === query ? latest : new Pager(query);
  return latest;
}

function Grid({ pager }: { pager: Pager }): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [[width, height], setSize] = useState<[number, number]>([0, 0]);
  const [scrolled, setScrolled] = useState(0);
  useStore(pager.changed);
  const columns = Math.max(1, Math.floor((width + GAP) / ((width > 900 ? WIDE_WIDTH : LEAST_WIDTH) + GAP)));
  const rowHeight = (width + GAP) / columns + CAPTION;
  const firstRow = Math.max(0, Math.floor(scrolled / rowHeight) - SPARE_ROWS);
  const first = firstRow * columns;
  const end = Math.min(pager.count, (Math.ceil((scrolled + height) / rowHeight) + SPARE_ROWS) * columns);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(
      ([entry]) => entry && setSize([entry.contentRect.width, entry.contentRect.height]),
    );
    observer.observe(scroller.current as Element);
    neighbours.set((id, step) => pager.beside(id, step));
    pager.refresh();
    const remember = (): void => pager.remember();
    addEventListener("pagehide", remember);
    return () => {
      remember();
      removeEventListener("pagehide", remember);
      observer.disconnect();
    };
  }, []);
  // The same card stays at the top when the columns change, and when the person comes back.
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !width) return;
    box.scrollTop = Math.floor(pager.place.top / columns) * rowHeight + (pager.place.top % 1) * rowHeight;
    const opened = ((pager.indexOf(pager.opened) ?? NaN) / columns) * rowHeight;
    if (opened < box.scrollTop - rowHeight || opened > box.scrollTop + height + rowHeight)
      box.scrollTop = opened - height / 2;
    setScrolled(box.scrollTop);
  }, [width]);
  useLayoutEffect(() => {
    if (!width || scrolled !== scroller.current?.scrollTop) return;
    pager.show(first, end);
    const card = pager.opened && scroller.current.querySelector<HTMLElement>(`[data-id="${CSS.escape(pager.opened)}"]`);
    if (card) card.focus({ preventScroll: true });
    pager.opened = undefined;
  });
  // New results come in at the top, so only there is it worth looking for them.
  const isStill = host.isChat || first > 0;
  useInterval(pager.isComplete ? (isStill ? undefined : REFRESH_MS.usual) : REFRESH_MS.indexing, () => pager.refresh());

  function onScroll({ currentTarget: { scrollTop } }: { currentTarget: HTMLElement }): void {
    // The fraction is how far into its row the screen begins.
    pager.place.top = Math.floor(scrollTop / rowHeight) * columns + ((scrollTop / rowHeight) % 1);
    setScrolled(scrollTop);
  }

  const cards = Array.from({ length: width && end - first }, (_, offset) => pager.at(first + offset));
  return (
    <div class="scroller" ref={scroller} onScroll={onScroll}>
      {pager.error && (
        <Notice icon="failed" title="The history could not be read" retry={() => pager.refresh()}>
          {pager.error}
        </Notice>
      )}
      {pager.count === 0 && !pager.error && <Empty query={pager.query} isComplete={pager.isComplete} />}
      <div hidden={Boolean(pager.error)} style={{ height: `${Math.ceil(pager.count / columns) * rowHeight}px` }}>
        <fieldset
          class="grid history"
          aria-label="Results"
          style={{ "--columns": columns, translate: `0 ${firstRow * rowHeight}px` }}
          onKeyDown={moveFocus}
        >
          {cards.map((card, offset) =>
            card ? (
              <CardTile key={card.id} card={card} onOpen={() => (pager.opened = card.id)} />
            ) : (
              <div key={first + offset} class="card">
                <span class="cover pulse" />
                <span class="caption" />
              </div>
            ),
          )}
        </fieldset>
      </div>
    </div>
  );
}

function Empty({ query, isComplete }: { query: string; isComplete: boolean }): VNode {
  if (!isComplete) return <Notice icon="search" title="Still reading older work" />;
  if (!query) {
    return (
      <Notice icon="image" title="Nothing here yet">
        Ask your assistant for a picture, and it appears here.
      </Notice>
    );
  }
  return (
    <Notice icon="search" title="Nothing matches">
      Try fewer words, or a search such as “fox last week”, “lora:ink” or “failed”.
    </Notice>
  );
}

export function History({ query }: { query: string }): VNode {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  const pager = pagerFor(query);
  const isStarred = STARRED.test(query);
  const back = host.isChat ? host.back() : undefined;
  useKeys({ "/": () => input.current?.focus(), Escape: back });
  useLayoutEffect(() => {
    if (input.current && input.current.value.trim() !== query) input.current.value = query;
    return () => clearTimeout(timer.current);
  }, [query]);

  // Typing on makes one step for Back, not one for each pause.
  const search = (q: string, replace = false): void => host.go({ ...route.value, q: q.trim() }, { replace });
  function onInput(): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => search(input.current?.value ?? "", query !== ""), TYPING_MS);
  }

  return (
    <main class="screen tall">
      <header class="bar">
        {back && <Button icon="back" label="Back" onClick={back} />}
        {!host.isChat && <h1 class="brand">comfy-easel</h1>}
        <label class="search">
          <Icon name="search" />
          <input ref={input} type="search" aria-label="Search" placeholder="Search" onInput={onInput} />
        </label>
        <Button
          icon="star"
          isPressed={isStarred}
          onClick={() => search(isStarred ? query.replace(STARRED, "") : `starred ${query}`)}
        >
          Starred
        </Button>
        <FullScreen />
      </header>
      <Choosing />
      <Grid key={query} pager={pager} />
    </main>
  );
}
