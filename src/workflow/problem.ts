// What checking a workflow finds. Code branches on `code` and the facts beside it; `message` is only ever shown.

export type ProblemCode =
  | "missing_class"
  | "missing_model"
  /** A LoRA, ControlNet, VAE or text encoder whose shapes cannot fit its model. */
  | "misfit_model"
  | "missing_input_file"
  | "missing_input"
  | "invalid_value"
  | "invalid_link"
  | "loop"
  | "duplicate_id"
  | "nothing_to_run"
  | "skipped_output"
  /** The conversion is right, but only a browser can make this value, as for a webcam. */
  | "needs_browser"
  /** A dynamic input of a kind newer than the compiler, whose saved values cannot be placed. */
  | "unknown_input_kind"
  /** The file shows that a node pack's script saves this node otherwise than its definition says. */
  | "misread_node"
  | "unknown_override"
  | "ambiguous_override"
  | "invalid_override"
  | "conflicting_overrides"
  | "ineffective_override"
  | "failed_upload";

export type NoteCode =
  /** A file goes by the server's spelling of its name. */
  | "renamed_file"
  | "old_server"
  /** The workflow was built from another program's settings. */
  | "remade"
  /** The server does not describe its nodes, so the workflow was checked against other definitions. */
  | "borrowed_catalogue"
  | "doubtful_model"
  | "missing_trigger"
  | "unread_lora_tag"
  | "added_node"
  | "switched_groups"
  | "rewritten_text"
  | "combined_text"
  | "replaced_text"
  | "unmoved_end_step"
  | "computed_length"
  | "computed_size"
  /** A node pack's script made something else of a value that was set, or of one beside it. */
  | "scripted_value"
  /** The hidden editor was needed, and could not answer. */
  | "unchecked_nodes";

interface Remark<Code> {
  code: Code;
  /** The prompt id of the node, such as `12:7`. */
  node?: string;
  class_type?: string;
  input?: string;
  /** The override's key, as the caller wrote it. */
  key?: string;
  /** The value at fault, or the one that the note tells of. */
  value?: unknown;
  /** Complete on its own: it names the node, the cause and any fix. */
  message: string;
}

/** Something that would make a run fail, or do other than the workflow shows. */
export type Problem = Remark<ProblemCode>;

/** Worth telling, but no reason to refuse. A problem that only the server can confirm is one too. */
export type Note = Remark<NoteCode | ProblemCode>;
