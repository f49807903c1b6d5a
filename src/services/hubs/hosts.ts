// Where a download may start, and where its redirects may lead.
import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { Refusal } from "../../base/errors.ts";
import { requireOnline } from "../../base/net/offline.ts";
import { SETTINGS, type Settings } from "../../base/settings.ts";
import { quote } from "../../base/text.ts";

const MIRRORS = ["HF_ENDPOINT", "COMFYUI_CIVITAI_URL", "COMFYUI_GITHUB_API_URL"] as const;

/** An entry is a name, which covers its subdomains, with a port to mean only that one. People paste addresses too. */
function isAmongHosts({ hostname, port }: URL, entries: readonly string[]): boolean {
  return entries.some((entry) => {
    const listed = URL.parse(`https://${entry.replace(/^(\w+:\/\/)?(\*?\.)?/, "")}`);
    if (!listed || (listed.port && listed.port !== port)) return false;
    return hostname === listed.hostname || hostname.endsWith(`.${listed.hostname}`);
  });
}

/** The user chose this host, by naming it as a mirror or adding it to a list, so it may be on their own network. */
function isUsersOwn(url: URL, settings: Settings): boolean {
  const shipped = SETTINGS.COMFYUI_DOWNLOAD_ALLOW_HOSTS.default.split(",");
  const added = isAmongHosts(url, settings.COMFYUI_DOWNLOAD_ALLOW_HOSTS) && !isAmongHosts(url, shipped);
  const isMirror = (name: (typeof MIRRORS)[number]): boolean =>
    settings[name] !== SETTINGS[name].default && new URL(settings[name]).origin === url.origin;
  return added || MIRRORS.some(isMirror);
}

/** A link as people paste it, if its host is allowed. Connects to nothing. */
export function allowedLink(pasted: string, settings: Settings): URL {
  const text = pasted.trim().replace(/^[<"'](.*)[>"']$/, "$1");
  const url = URL.parse(/^[a-z][\w+.-]*:(?!\d)/i.test(text) ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal("invalid_argument", `${quote(pasted)} is not an https link.`);
  if (url.username || url.password)
    throw new Refusal("invalid_argument", "A link must not hold a user name or a password.");
  const allowed = settings.COMFYUI_DOWNLOAD_ALLOW_HOSTS;
  if (isAmongHosts(url, allowed) || isUsersOwn(url, settings)) return url;
  throw new Refusal(
    "not_allowed",
    `Downloads from ${quote(url.host)} are not allowed. Use a link on ${allowed.join(", ")}, or the user can add the host to COMFYUI_DOWNLOAD_ALLOW_HOSTS.`,
  );
}

/**
 * Refuses one step of a download before it connects. Strangers must speak https, so a name that resolves
 * differently a moment later reaches only a machine that holds its certificate.
 */
export async function checkHop(url: URL, settings: Settings): Promise<void> {
  requireOnline(settings, url.host);
  if (!/^https?:$/.test(url.protocol))
    throw new Refusal("not_allowed", `The link leads to ${quote(url.protocol)}, which is refused.`);
  if (isUsersOwn(url, settings) || isAmongHosts(url, settings.COMFYUI_DOWNLOAD_ALLOW_PRIVATE ?? [])) return;
  const name = url.hostname.replace(/^\[|\]$/g, "");
  // Behind a proxy a name may not resolve here at all.
  const found = isIP(name) ? [{ address: name }] : await lookup(name, { all: true }).catch(() => []);
  const { isPrivateAddress, isProxyAddress } = await import("../../base/net/addresses.ts");
  const inner = found.find(({ address }) => isPrivateAddress(address) && (isIP(name) || !isProxyAddress(address)));
  if (inner) {
    throw new Refusal(
      "not_allowed",
      `The link leads to ${url.host}, at the private address ${inner.address}. If that is a mirror or cache of their own, the user can add ${url.hostname} to COMFYUI_DOWNLOAD_ALLOW_PRIVATE.`,
    );
  }
  if (url.protocol !== "https:")
    throw new Refusal("not_allowed", `The link leads to ${url.host} without https, which is refused.`);
}
