// The page's reports in words. Names and titles are the user's text, so they are quoted.
import { listSome, quote } from "../../base/text.ts";
import type { Listing, Reading, Shown } from "./page.ts";

export function describeShown({ path, subgraph, selected }: Shown): string[] {
  const nodes = selected.map(({ id, title }) => `${id} ${quote(title, 40)}`);
  return [
    ...(path.length ? [`Showing the subgraph ${quote(subgraph)} of node ${path.join(":")}.`] : []),
    `Selected: ${listSome(nodes, 20) || "nothing"}`,
  ];
}

export function describeReading(reading: Reading): string[] {
  const { name, error } = reading;
  return [
    `Open in the editor as ${quote(name)}.`,
    ...describeShown(reading),
    ...(error ? [`The last run failed at node ${error.node}: ${quote(error.message?.trim(), 300)}`] : []),
  ];
}

/** A workflow's name as the editor's tab shows it. */
export function nameOf(path: string): string {
  return path.replace(/^workflows\/|\.json$/g, "");
}

export function describeListing(listing: Listing): string[] {
  const rows = listing.workflows.map(({ path, active, saved, modified }) => {
    const marks = [active && "active", saved ? modified && "unsaved changes" : "never saved"].filter(Boolean);
    return quote(nameOf(path), 120) + (marks.length ? ` (${marks.join(", ")})` : "");
  });
  return [`Workflows: ${listSome(rows, 30)}`, ...describeShown(listing)];
}
