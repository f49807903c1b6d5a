// Model hosts on loopback, and the product set up to download from them.
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { sha256 } from "../../src/base/hash.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { later, pathsIn, scratch } from "../support/scratch.ts";

export function safetensors(size = 200_000, fill = 1) {
  const header = Buffer.from(JSON.stringify({ w: { dtype: "U8", shape: [size], data_offsets: [0, size] } }));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  return Buffer.concat([length, header, Buffer.from(Uint8Array.from({ length: size }, (_, at) => (at * fill) % 251))]);
}

/**
 * `routes` maps a path to `{json}`, `{html}`, `{status}`, `{redirect}` or `{bytes}`, each with any `headers`.
 * A file may have `cutAt` or `holdAt`, lists of offsets at which one transfer each breaks or stalls; `noRange`;
 * and `claims`, a size to pretend. Any route may demand a `token`, or be a function of the query.
 */
export async function host(routes = {}) {
  const requests = [];
  const server = createServer((request, reply) => {
    const { pathname, search } = new URL(request.url, "http://x");
    requests.push({ method: request.method, path: pathname, search, ...request.headers });
    const found = routes[decodeURIComponent(pathname)] ?? { status: 404 };
    const route = typeof found === "function" ? found(new URLSearchParams(search), request) : found;
    const answer = (status, headers, body) => reply.writeHead(status, { ...headers, ...route.headers }).end(body);
    if (route.token && request.headers.authorization !== `Bearer ${route.token}`) return answer(401, {});
    if (route.redirect) return answer(302, { location: route.redirect });
    if (route.html) return answer(200, { "content-type": "text/html" }, route.html);
    if (!route.bytes) return answer(route.status ?? 200, {}, JSON.stringify(route.json));

    const size = route.claims ?? route.bytes.length;
    const [range, from = 0, to] = (!route.noRange && /(\d+)-(\d*)/.exec(request.headers.range ?? "")) || [];
    const [start, end] = [Number(from), to ? Number(to) + 1 : size];
    const partial = range && { "content-range": `bytes ${start}-${end - 1}/${size}` };
    reply.writeHead(range ? 206 : 200, { ...partial, "content-length": end - start, ...route.headers });
    const isTransfer = request.method === "GET" && request.headers.range !== "bytes=0-15";
    const [cut, hold] = isTransfer ? [route.cutAt?.shift(), route.holdAt?.shift()] : [];
    if ((cut ?? hold) === undefined) return reply.end(route.bytes.subarray(start, end));
    reply.write(route.bytes.subarray(start, cut ?? hold), () => cut !== undefined && request.socket.end());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  later(() => {
    server.closeAllConnections();
    server.close();
  });
  const hangUp = () => server.closeAllConnections();
  const transfers = () =>
    requests.filter(
      ({ method, path, range }) => method === "GET" && range !== "bytes=0-15" && !path.startsWith("/api/models/"),
    );
  return { url: `http://127.0.0.1:${server.address().port}`, routes, requests, transfers, hangUp };
}

export function published(bytes, more = {}) {
  return { bytes, headers: { "x-linked-etag": `"${sha256(bytes)}"` }, ...more };
}

export const HF = "https://huggingface.co/acme/demo/resolve/main";
export const HF_PATH = "/acme/demo/resolve/main";

export function comfyRoot() {
  const root = scratch();
  for (const folder of ["models", "custom_nodes"]) mkdirSync(join(root, folder));
  return root;
}

/** A mock ComfyUI that reads a folder on disk, and one host that stands in for Hugging Face. */
export async function site(routes = {}, env = {}, { caller, ...options } = {}) {
  const root = comfyRoot();
  const [hub, mock] = await Promise.all([host(routes), mockComfy({ root, ...options })]);
  const product = await easel(mock.url, { COMFYUI_ROOT: root, HF_ENDPOINT: hub.url, ...env }, caller);
  const onDisk = () =>
    pathsIn(join(root, "models"))
      .map((path) => basename(path))
      .filter((name) => !name.endsWith(".easel.json"));
  return { ...product, hub, mock, root, onDisk, model: (...path) => join(root, "models", ...path) };
}
