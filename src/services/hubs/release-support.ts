// What a Registry release declares that it runs on. Publishers often leave this stale, so it never refuses an install.
import { compareVersions } from "../../base/semver.ts";
import { quote } from "../../base/text.ts";

export interface Supported {
  /** Classifiers, such as `Microsoft :: Windows` and `GPU :: NVIDIA CUDA`. */
  supported_os?: string[] | null;
  supported_accelerators?: string[] | null;
  /** Such as `>=0.3.40,<1`. */
  supported_comfyui_version?: string | null;
}

/** Where a release is to run. What is unset is not checked. */
export interface Machine {
  /** As Python's `sys.platform`. */
  os?: string;
  /** PyTorch's version, with its build tag. */
  torch?: string;
  comfyui?: string;
}

const SYSTEMS: Record<string, RegExp> = {
  win32: /windows|microsoft|independent/i,
  linux: /linux|posix$|independent/i,
  darwin: /mac|posix$|independent/i,
};

/** By the build tag of PyTorch, or else by the system. */
const ACCELERATORS: [build: RegExp, classifier: RegExp][] = [
  [/\+cu/, /cuda/i],
  [/\+rocm/, /rocm/i],
  [/\+xpu/, /intel/i],
  [/darwin/, /metal/i],
];

/** For each operator, how the server's version may compare with the one that follows it. */
const ALLOWED: Record<string, number[]> = {
  ">=": [0, 1],
  "~=": [0, 1],
  ">": [1],
  "==": [0],
  "!=": [-1, 1],
  "<=": [-1, 0],
  "<": [-1],
};

function unmetOperators({ supported_comfyui_version: range }: Supported, { comfyui }: Machine): string[] {
  if (!range || !comfyui) return [];
  return [...range.matchAll(/([<>]=?|[~=!]=) *v?(\d[\w.]*)(?=[\s,]|$)/g)]
    .filter(([, operator = "", bound = ""]) => !ALLOWED[operator]?.includes(compareVersions(comfyui, bound)))
    .map(([, operator = ""]) => operator);
}

export function needsNewerComfy(release: Supported, machine: Machine): boolean {
  return unmetOperators(release, machine).some((operator) => /^[>~]/.test(operator));
}

/** Each of the release's declarations that the machine does not meet, in the publisher's words. */
export function unmetBy(release: Supported, machine: Machine): string[] {
  const unmet = (declared: string[] | null | undefined, own: RegExp | undefined): string[] =>
    own && declared?.length && !declared.some((each) => own.test(each)) ? [quote(declared.join(" or "))] : [];
  const accelerator = ACCELERATORS.find(([build]) => build.test(`${machine.torch} ${machine.os}`))?.[1];
  return [
    ...unmet(release.supported_os, SYSTEMS[machine.os ?? ""]),
    ...unmet(release.supported_accelerators, accelerator),
    ...(unmetOperators(release, machine).length ? [`ComfyUI ${quote(release.supported_comfyui_version)}`] : []),
  ];
}
