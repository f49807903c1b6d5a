// Node definitions, as `/object_info` gives them.

export interface InputOptions {
  default?: unknown;
  min?: number | bigint;
  max?: number | bigint;
  step?: number;
  tooltip?: string;
  /** A combo's choices, or a dynamic combo's `{key, inputs}` branches. */
  options?: unknown[];
  [key: string]: unknown;
}

/** A type name, or in the older spelling of a combo its list of choices. */
export type InputSpec = [type: string | unknown[], options?: InputOptions];

export interface InputGroups {
  required?: Record<string, InputSpec>;
  optional?: Record<string, InputSpec>;
  hidden?: Record<string, unknown>;
}

export interface PriceBadge {
  engine: string;
  expr: string;
  depends_on: { widgets?: { name: string; type: string }[]; inputs?: string[]; input_groups?: string[] };
}

export interface NodeDef {
  input: InputGroups;
  input_order?: { required?: string[]; optional?: string[] };
  output?: (string | unknown[])[];
  output_name?: string[];
  output_is_list?: boolean[];
  display_name?: string | null;
  description?: string;
  category?: string;
  python_module?: string;
  output_node?: boolean;
  api_node?: boolean | null;
  price_badge?: PriceBadge | null;
  deprecated?: boolean | null;
  search_aliases?: string[] | null;
}

/** By class name. It need hold only the classes in use; one that is absent is not installed. */
export type Catalogue = ReadonlyMap<string, NodeDef> & {
  /** The version of the server's editor, where a workflow's conversion depends on it. */
  frontend?: string;
};

export function catalogueOf(objectInfo: unknown): Map<string, NodeDef> {
  return new Map(Object.entries(objectInfo as Record<string, NodeDef>));
}

/** A combo's choices in either spelling; undefined for any other input. */
export function choicesOf([type, options]: InputSpec): unknown[] | undefined {
  if (Array.isArray(type)) return type;
  return type === "COMBO" ? options?.options : undefined;
}

export function typeName(type: string | unknown[]): string {
  return Array.isArray(type) ? "COMBO" : type;
}

/** The folder in `custom_nodes` that a class comes from; undefined for ComfyUI's own. */
export function nodePackFolderOf(definition: NodeDef | undefined): string | undefined {
  return /^custom_nodes\.(.+)/.exec(definition?.python_module ?? "")?.[1];
}
