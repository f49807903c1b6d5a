// Files that travel inside the executable. Both compilers embed what a literal `import()` names, so each is a row here.

const ASSETS = {
  font: () => import("dejavu-fonts-ttf/ttf/DejaVuSansCondensed.ttf", { with: { type: "bytes" } }),
  jsonata: () => import("jsonata/jsonata.min.js", { with: { type: "bytes" } }),
  resvg: () => import("@resvg/resvg-wasm/index_bg.wasm", { with: { type: "bytes" } }),
};

export async function readAsset(name: keyof typeof ASSETS): Promise<Uint8Array> {
  return (await ASSETS[name]()).default;
}
