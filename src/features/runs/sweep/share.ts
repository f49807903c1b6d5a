// The runs of a sweep differ in a few values, so they need not each hold a whole copy of a large workflow.

/** `value`, with each part that equals the same part of `like` replaced by that. Neither may be changed afterwards. */
export function sharingWith<T>(like: unknown, value: T): T {
  if (typeof value !== "object" || typeof like !== "object" || !value || !like || like === value) return value;
  const [ours, theirs] = [value as Record<string, unknown>, like as Record<string, unknown>];
  const [keys, theirKeys] = [Object.keys(ours), Object.keys(theirs)];
  let isSame = keys.length === theirKeys.length && Object.getPrototypeOf(value) === Object.getPrototypeOf(like);
  for (const [index, key] of keys.entries()) {
    ours[key] = sharingWith(theirs[key], ours[key]);
    isSame &&= key === theirKeys[index] && Object.is(ours[key], theirs[key]);
  }
  return isSame ? (like as T) : value;
}
