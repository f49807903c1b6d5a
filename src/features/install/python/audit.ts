// Known vulnerabilities of the installed packages, from OSV. Nothing is ever fixed from here.

import { Refusal } from "../../../base/errors.ts";
import { ifFound } from "../../../base/net/errors.ts";
import { matcher } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import { askService, type Service } from "../../../services/hubs/service.ts";
import { findPython, findRoot } from "../locate.ts";
import { canonicalName, type Package } from "./inventory.ts";

const QUERIES_AT_ONCE = 1000;

/** As OSV gives it. */
interface OsvAdvisory {
  summary?: string;
  database_specific?: { severity?: string };
  affected?: { package?: { name?: string }; ranges?: { type?: string; events?: { fixed?: string }[] }[] }[];
}

export interface Advisory {
  id: string;
  severity?: string;
  summary?: string;
  fixedIn: string[];
}

export interface Finding extends Package {
  /** Their ids. */
  advisories: string[];
}

export interface Audit {
  checked: number;
  /** The one with most advisories comes first. */
  vulnerable: Finding[];
  /** Names of packages that were installed from local files. */
  skipped: string[];
}

function osvOf({ settings, signal }: Context): Service {
  return { id: "osv", settings, signal };
}

export async function audit(query: string | undefined, context: Context): Promise<Audit> {
  const { packages } = await findPython(await findRoot(context), context);
  const matches = matcher(canonicalName(query ?? ""));
  const chosen = [...packages.values()].filter(({ name }) => matches(name));
  // The name of a package from a folder on this machine may be private, and means something else on PyPI.
  const { local = [], asked = [] } = Object.groupBy(chosen, ({ source }) =>
    source?.startsWith("file:") ? "local" : "asked",
  );
  const vulnerable = (await lookUp(asked, osvOf(context))).filter(({ advisories }) => advisories.length);
  vulnerable.sort((a, b) => b.advisories.length - a.advisories.length);
  return { checked: asked.length, vulnerable, skipped: local.map(({ name }) => name) };
}

async function lookUp(packages: Package[], osv: Service): Promise<Finding[]> {
  const findings: Finding[] = packages.map((each) => ({ ...each, advisories: [] }));
  const waiting = findings.map((finding) => ({ finding, page_token: undefined as string | undefined }));
  while (waiting.length) {
    const batch = waiting.splice(0, QUERIES_AT_ONCE);
    const queries = batch.map(({ finding: { name, version }, page_token }) => ({
      package: { name, ecosystem: "PyPI" },
      version: version.split("+")[0],
      page_token,
    }));
    type Results = { results?: { vulns?: { id: string }[]; next_page_token?: string }[] };
    const { results } = await askService<Results>(osv, "/v1/querybatch", { queries });
    if (results?.length !== batch.length)
      throw new Refusal("server_error", "OSV did not answer for every package. Try again later.");
    for (const [index, { finding }] of batch.entries()) {
      const { vulns = [], next_page_token: page_token } = results[index] ?? {};
      finding.advisories.push(...vulns.map(({ id }) => id));
      if (page_token) waiting.push({ finding, page_token });
    }
  }
  return findings;
}

/** What an advisory says of the package `name`. */
export async function readAdvisory(id: string, name: string, context: Context): Promise<Advisory> {
  const advisory = await ifFound(askService<OsvAdvisory>(osvOf(context), `/v1/vulns/${encodeURIComponent(id)}`));
  const fixedIn = (advisory?.affected ?? [])
    .filter((each) => canonicalName(each.package?.name ?? "") === name)
    .flatMap(({ ranges = [] }) => ranges.filter(({ type }) => type !== "GIT"))
    .flatMap(({ events = [] }) => events.flatMap((event) => event.fixed ?? []));
  return { id, severity: advisory?.database_specific?.severity?.toLowerCase(), summary: advisory?.summary, fixedIn };
}
