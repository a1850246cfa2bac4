/** Deeper parts count as changed, so that no nesting can overflow the stack. */
const DEEPEST = 64;

const isComposite = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function share(before: unknown, after: unknown, depth: number): unknown {
  if (before === after || depth > DEEPEST || !isComposite(before) || !isComposite(after)) return after;
  if (Array.isArray(before) !== Array.isArray(after)) return after;
  const keys = Object.keys(after);
  const shared = (Array.isArray(after) ? [] : {}) as typeof after;
  let same = keys.length === Object.keys(before).length;
  for (const key of keys) {
    shared[key] = share(before[key], after[key], depth + 1);
    same &&= key in before && shared[key] === before[key];
  }
  return same ? before : shared;
}

/**
 * For successive versions of some plain data. Each part that equals the last version's is given as that very object,
 * so Svelte leaves all that was drawn from it alone.
 */
export function keepingUnchanged<T>(): (version: T) => T {
  let last: unknown;
  return (version) => (last = share(last, version, 0)) as T;
}
