import type { StopOffer } from "../api";

const MOST_NAMED = 5;

/** "Ends “Build” and “Tests”", or null for a Stop that ends no task. */
export function endsLabel({ ends }: StopOffer): string | null {
  if (ends.length === 0) return null;
  const names = ends.slice(0, MOST_NAMED).map((name) => `“${name}”`);
  if (ends.length > MOST_NAMED) names.push(`${ends.length - MOST_NAMED} more`);
  return `Ends ${new Intl.ListFormat("en").format(names)}`;
}
