export type Medium = "image" | "video" | "audio" | "3d" | "text";
export type Origin = "server" | "template" | "example" | "blueprint" | "pack" | "basic" | "local";

/** What goes into a workflow besides text, and what comes out. */
export interface Shape {
  takes: Medium[];
  makes: Medium[];
}

/** What is known of a workflow without checking it against the server. */
export interface Entry extends Shape {
  ref: string;
  origin: Origin;
  /** Changes whenever the workflow does. Absent where the server gives no way to tell. */
  version?: string;
  title: string;
  /** Such as "Text to Image". */
  tasks: string[];
  models: string[];
  /** Any other words worth searching. */
  about: string;
  /** How often the gallery's users open it. */
  usage?: number;
  /** When the user last saved it. */
  modified?: number;
  /** All of its models together, by the gallery's count. */
  bytes?: number;
  /** The gallery says that it calls a paid service. */
  hosted?: boolean;
}
