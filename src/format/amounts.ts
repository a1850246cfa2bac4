import type { Cost } from "../api";

export function bytes(count: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, count)) / 3));
  const unit = ["bytes", "kB", "MB", "GB"][power];
  return `${Number((count / 1000 ** power).toFixed(1))} ${unit}`;
}

export function money({ amount, currency }: Cost): string {
  const digits = amount > 0 && amount < 0.01 ? 4 : 2;
  // The currency is the agent's word, and Intl throws on one that is not a code.
  if (!/^[a-z]{3}$/i.test(currency)) return `${amount.toFixed(digits)} ${currency}`;
  return amount.toLocaleString(undefined, { style: "currency", currency, maximumFractionDigits: digits });
}
