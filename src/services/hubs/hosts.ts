// Where a download may start, and where its redirects may lead.
import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { Refusal } from "../../base/errors.ts";
import { SETTINGS, type Settings } from "../../base/settings.ts";
import { quote } from "../../base/text.ts";

const MIRRORS = ["HF_ENDPOINT", "COMFYUI_CIVITAI_URL", "COMFYUI_GITHUB_API_URL"] as const;

function blocks(ranges: string, family: "ipv4" | "ipv6"): BlockList {
  const list = new BlockList();
  for (const [network = "", bits] of ranges.split(/\s+/).map((range) => range.split("/")))
    list.addSubnet(network, Number(bits), family);
  return list;
}

/** IANA's special-purpose ranges. */
const SPECIAL_V4 = blocks(
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
  192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`,
  "ipv4",
);
const GLOBAL_V6 = blocks("2000::/3", "ipv6");
const SPECIAL_V6 = blocks("2001::/23 2001:db8::/32 2002::/16", "ipv6");
/** An IPv4 address in IPv6 clothes: mapped, or behind NAT64. */
const WRAPPED_V4 = /^\[(?:::ffff|64:ff9b:):(\w+):(\w+)\]$/;

/** Any address that the open internet does not route to. */
export function isPrivateAddress(address: string): boolean {
  if (isIP(address) === 4) return SPECIAL_V4.check(address, "ipv4");
  const canonical = URL.parse(`http://[${address}]`)?.hostname;
  if (!canonical) return true;
  const halves = WRAPPED_V4.exec(canonical)?.slice(1);
  if (!halves) return !GLOBAL_V6.check(address, "ipv6") || SPECIAL_V6.check(address, "ipv6");
  return isPrivateAddress(Buffer.from(halves.map((half) => half.padStart(4, "0")).join(""), "hex").join("."));
}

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
  if (!url || !/^https?:$/.test(url.protocol)) throw new Refusal("uncoded", `${quote(pasted)} is not an https link.`);
  if (url.username || url.password) throw new Refusal("uncoded", "A link must not hold a user name or a password.");
  const allowed = settings.COMFYUI_DOWNLOAD_ALLOW_HOSTS;
  if (isAmongHosts(url, allowed) || isUsersOwn(url, settings)) return url;
  throw new Refusal(
    "uncoded",
    `Downloads from ${quote(url.host)} are not allowed. Use a link on ${allowed.join(", ")}, or the user can add the host to COMFYUI_DOWNLOAD_ALLOW_HOSTS.`,
  );
}

/**
 * Refuses one step of a download before it connects. Strangers must speak https, so a name that resolves
 * differently a moment later reaches only a machine that holds its certificate.
 */
export async function checkHop(url: URL, settings: Settings): Promise<void> {
  if (!/^https?:$/.test(url.protocol))
    throw new Refusal("uncoded", `The link leads to ${quote(url.protocol)}, which is refused.`);
  if (isUsersOwn(url, settings) || isAmongHosts(url, settings.COMFYUI_DOWNLOAD_ALLOW_PRIVATE ?? [])) return;
  const name = url.hostname.replace(/^\[|\]$/g, "");
  // Behind a proxy a name may not resolve here at all.
  const found = isIP(name) ? [{ address: name }] : await lookup(name, { all: true }).catch(() => []);
  const inner = found.find(({ address }) => isPrivateAddress(address));
  if (inner) {
    throw new Refusal(
      "uncoded",
      `The link leads to ${url.host}, at the private address ${inner.address}. If that is a mirror or cache of their own, the user can add ${url.hostname} to COMFYUI_DOWNLOAD_ALLOW_PRIVATE.`,
    );
  }
  if (url.protocol !== "https:")
    throw new Refusal("uncoded", `The link leads to ${url.host} without https, which is refused.`);
}
