declare module "*.ttf" {
  const bytes: Uint8Array;
  export default bytes;
}

declare module "*.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}

declare module "*.min.js" {
  const bytes: Uint8Array;
  export default bytes;
}
