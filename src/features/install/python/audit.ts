// Known vulnerabilities of the installed packages, from OSV. Nothing is ever fixed from here.

import { Refusal } from "../../../base/errors.ts";
import { lines, listSome, matcher, type PageRequest, pageOf, quote } from "../../../base/text.ts";
import { ifFound } from "../../../services/comfy/http.ts";
import type { Context, Reply } from "../../../services/context.ts";
import { askService, type Service } from "../../../services/hubs/service.ts";
import { canonicalName, type Inventory, type Package } from "./inventory.ts";

const QUERIES_AT_ONCE = 1000;
const DETAILS_AT_MOST = 24;

interface Advisory {
  summary?: string;
  database_specific?: { severity?: string };
  affected?: { package?: { name?: string }; ranges?: { type?: string; events?: { fixed?: string }[] }[] }[];
}

interface Finding extends Package {
  advisories: string[];
}

export async function audit(
  request: PageRequest & { query?: string },
  { packages }: Inventory,
  { settings, signal }: Context,
): Promise<Reply> {
  const osv: Service = { id: "osv", settings, signal };
  const chosen = [...packages.values()].filter(({ name }) => matcher(request.query)(name));
  // The name of a package from a folder on this machine may be private, and means something else on PyPI.
  const asked = chosen.filter(({ source }) => !source?.startsWith("file:"));
  const findings = (await lookUp(asked, osv)).filter(({ advisories }) => advisories.length);
  findings.sort((a, b) => b.advisories.length - a.advisories.length);
  const { items, more } = pageOf(findings, request, 12);
  const each = Math.max(1, Math.floor(DETAILS_AT_MOST / items.length));
  const skipped = chosen.filter((one) => !asked.includes(one)).map(({ name }) => name);
  return {
    text: lines(
      `${findings.length} of ${asked.length} packages have known vulnerabilities. Nothing was changed.`,
      ...(await Promise.all(items.map((finding) => describeFinding(finding, each, osv)))),
      more,
      skipped.length && `Not checked, as they were installed from local files: ${listSome(skipped)}.`,
    ),
    data: { checked: asked.length, vulnerable: findings, skipped },
  };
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

async function describeFinding({ name, version, advisories }: Finding, count: number, osv: Service): Promise<string> {
  const details = advisories.slice(0, count).map(async (id) => {
    const advisory = await ifFound(askService<Advisory>(osv, `/v1/vulns/${encodeURIComponent(id)}`));
    const fixed = (advisory?.affected ?? [])
      .filter((each) => canonicalName(each.package?.name ?? "") === name)
      .flatMap(({ ranges = [] }) => ranges.filter(({ type }) => type !== "GIT"))
      .flatMap(({ events = [] }) => events.flatMap((event) => event.fixed ?? []));
    const facts = [
      advisory?.database_specific?.severity?.toLowerCase(),
      advisory?.summary && quote(advisory.summary, 90),
      fixed.length && `fixed in ${listSome(fixed, 3)}`,
    ];
    return `  ${id} ${facts.filter(Boolean).join(", ")}`.trimEnd();
  });
  const rest = advisories.length - count;
  return lines(`${name} ${version}${rest > 0 ? ` (${rest} more not shown)` : ""}:`, ...(await Promise.all(details)));
}
