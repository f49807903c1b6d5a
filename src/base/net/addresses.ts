import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");
/** What proxies such as Clash, Surge and sing-box answer for each name that they carry. No real network uses these. */
const PROXY_RANGES = ["198.18.0.0/15", "fc00::/18", "fdfe:dcba:9876::/64"].map((range) => ipaddr.parseCIDR(range));

export function isProxyAddress(text: string): boolean {
  return ipaddr.isValid(text) && ipaddr.subnetMatch(ipaddr.process(text), { proxy: PROXY_RANGES }, "") === "proxy";
}

/** Any address that the open internet does not route to, and any text that is no address. */
export function isPrivateAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return true;
  // This unwraps an IPv4 address that is mapped into IPv6.
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv6) {
    if (address.match(NAT64)) return isPrivateAddress(address.toByteArray().slice(12).join("."));
    if (!address.match(GLOBAL_IPV6)) return true;
  }
  return address.range() !== "unicast";
}
