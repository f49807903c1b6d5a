// What the searches of each hub share.
import type { About } from "../hub.ts";
import type { Reach } from "../request.ts";

export interface FoundFile {
  name: string;
  /** A link that `findRemote` takes. */
  url: string;
  size?: number;
  folder?: string;
}

/** A repository, or one version of a model. All its text is a stranger's. */
export interface FoundModel extends About {
  title: string;
  page: string;
  licence?: string;
  downloads?: number;
  needsToken?: boolean;
  files: FoundFile[];
}

export interface HubQuery {
  words: string;
  /** The model folder of the kind that is wanted. */
  folder?: string;
  /** Civitai's names for the family that is wanted. */
  civitaiBases?: string[];
  /** A word that Hugging Face's repositories of that family have in their names. */
  familyWord?: string;
  /** The model with only its wanted files, or undefined if it is not wanted. Sizes may not be known yet. */
  narrow(model: FoundModel): FoundModel | undefined;
  limit: number;
}

export type Search = (query: HubQuery, reach: Reach) => Promise<FoundModel[]>;

/** Both hubs give pages of which little may be left once it is narrowed, so a few are read. */
export const MOST_PAGES = 3;
