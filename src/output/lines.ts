import type { Color, Output, OutputLine } from "../api";
import { bytes } from "../format/amounts";

export const gapLabel = (omitted: number) => `${bytes(omitted)} left out`;

/** Adds the answer to a read from position `from`. */
export function mergeOutput(held: OutputLine[], from: number, read: Output): OutputLine[] {
  return held.filter(({ position }) => position >= read.start && position < from).concat(read.lines);
}

export function outputText(lines: OutputLine[]): string {
  return lines
    .map(({ spans, omitted, open }) => {
      const gap = omitted ? `[${gapLabel(omitted)}]\n` : "";
      return gap + spans.map((span) => span.text).join("") + (open ? "" : "\n");
    })
    .join("");
}

export function cssColor(color: Color | undefined): string | undefined {
  if (color === undefined) return undefined;
  return typeof color === "number" ? `var(--ansi-${color})` : `rgb(${color.join(" ")})`;
}
