declare module "*.py" {
  const bytes: Uint8Array;
  export default bytes;
}

declare module "*.js" {
  const bytes: Uint8Array;
  export default bytes;
}
