// What the page needs of the place where it is shown: a chat client's frame, or a browser tab.
import type { MediaFile } from "../../../features/gallery/facts.ts";

export interface ToolResult {
  content?: { type: string; text?: string; data?: string; mimeType?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: Record<string, unknown>;
}

/** Which screen is shown. With `vs`, the result `id` is compared to that one, or a grid asks for a result to compare. */
export interface Route {
  q?: string;
  id?: string;
  vs?: string;
}

export interface Host {
  isChat: boolean;
  callTool(name: string, args: object): Promise<ToolResult>;
  /** An address that an element can load. With `side`, of a picture scaled down to that. */
  mediaUrl(file: MediaFile, side: number | undefined, signal: AbortSignal): Promise<string>;
  /** Each gives what to tell the person. */
  save(file: MediaFile): Promise<string>;
  tell(message: string): Promise<string>;
  /** Lets the assistant know what the person did, without starting its turn. */
  note(text: string): void;
  go(route: Route, options?: { replace?: boolean }): void;
  /** Undefined where there is nothing to go back to. */
  back(): (() => void) | undefined;
  toggleFullScreen?(): void;
}
