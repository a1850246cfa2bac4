import type { Stretch } from "../api";

export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function nameOf(stretch: Stretch): string {
  if (stretch.type === "since") return "the whole session";
  return `${stretch.type} ${stretch.number}`;
}
