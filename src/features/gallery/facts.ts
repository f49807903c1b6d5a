// What the gallery's page is told. The page imports these types too, so this file imports nothing.

/** `incomplete`: it ran, but not all that was asked for took effect, or not all its files were saved. */
export type Status = "succeeded" | "incomplete" | "failed" | "cancelled" | "unfinished" | "lost";

export interface MediaFile {
  /** `<id>/<position>` among a result's files, `<id>/before` for the picture that it was made from, or `<id>/live`. */
  key: string;
  name: string;
  kind: "image" | "video" | "audio" | "other";
  /** As an override takes it. */
  ref?: string;
  bytes?: number;
  /** Of the copy on this machine. */
  path?: string;
}

/** A result in a grid. */
export interface Card {
  /** Unset for a batch's row that has not been sent. */
  id?: string;
  status: Status;
  caption: string;
  cover?: MediaFile;
  fileCount?: number;
  isStarred?: boolean;
}

export interface Progress {
  message: string;
  fraction?: number;
  /** The sampler's latest preview. Its key changes with each one. */
  preview?: MediaFile;
}

export type Values = [name: string, value: string][];

export interface Result {
  type: "result";
  id: string;
  status: Status;
  /** Set until it has ended and its files are here. */
  progress?: Progress;
  createdAt: number;
  seconds?: number;
  isStarred: boolean;
  prompt: string;
  models: string[];
  loras: string[];
  seeds: string[];
  values: Values;
  /** False if nothing tells how it was made. */
  canRun: boolean;
  /** The first of its `fileCount` files. */
  files: MediaFile[];
  fileCount: number;
  before?: MediaFile;
  texts: string[];
  error?: { where?: string; message: string };
  /** What ComfyUI passed over. */
  warning?: string;
  groupId?: string;
  /** Its server's name, where there are several. */
  server?: string;
}

export interface Group {
  type: "sweep" | "batch";
  id: string;
  progress?: Progress;
  columns?: number;
  /** At most `GROUP_PAGE`, from the offset that was asked for. */
  cards: Card[];
  total: number;
  done: number;
  failed: number;
  /** Of a sweep. A batch counts such rows as done or as failed. */
  incomplete?: number;
  /** Why it ended early. */
  reason?: string;
}

export const GROUP_PAGE = 100;
export const HISTORY_PAGE = 120;

export interface HistoryPage {
  cards: Card[];
  next?: string;
  /** False while older work is still being indexed. */
  isComplete: boolean;
}

export interface Field {
  /** As an override takes it. */
  key: string;
  label: string;
  /** A whole number goes as text, since JSON would round a 64-bit seed. */
  type: "text" | "number" | "switch" | "choice";
  value: string;
  options?: string[];
}

export interface Changes {
  /** Unset if it is not known how one of the two was made. */
  changes?: { name: string; from: string; to: string }[];
}

/** What the page can ask of its own tool, and what it gets. */
export interface Actions {
  /** The id of the work that a call with these arguments has started, while that call is still unanswered. */
  find: [{ call: Record<string, unknown> }, { id?: string }];
  /** With `wait`, work that is under way is waited for a moment, so that its end is seen at once. */
  view: [{ id: string; offset?: number; wait?: boolean }, Result | Group];
  search: [{ query: string; cursor?: string }, HistoryPage];
  fields: [{ id: string }, { fields: Field[] }];
  compare: [{ id: string; other: string }, Changes];
  star: [{ id: string; isStarred: boolean }, object];
  /** From a browser, for the assistant's next reply. A chat has its own way. */
  note: [{ text: string }, object];
  /** Takes a PNG in base64, and gives its name among the server's inputs and the workflow to inpaint with. */
  mask: [{ id: string; png: string }, { mask: string; workflow: string }];
}

/** A tool's reply as the page needs it. It travels under `OUTCOME` in the result's `_meta`, which no model is shown. */
export interface Outcome {
  id?: string;
  code?: string;
  plan?: string;
  token?: string;
}

/** How many of the person's latest doings the assistant is told of. */
export const NOTES_KEPT = 8;
export const OUTCOME = "comfy-easel/outcome";
export const MEDIA_URI = "easel://media/";
/** An original is read over MCP in parts. In base64 each stays under 1 MB and needs no padding, so they can be joined. */
export const PART_BYTES = 690_000;
