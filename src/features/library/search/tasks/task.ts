export interface Task {
  /** Tried on a workflow's title and tasks, in lower case. */
  names: RegExp;
  /** What it does, in plain words. Neighbouring words are matched as pairs too. */
  says: string;
  /** Words that only hint at it, and count for less. */
  related?: string;
  /** Marks a general task, which is what a request means when it tells only what goes in and comes out. */
  shape?: string;
}
