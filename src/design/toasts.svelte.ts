import { toProblem } from "../api/error";

/** Failures of actions that have no place of their own to show them. */
export const toasts = $state<{ message: string; detail: string | null }[]>([]);

/** For `.catch(report)`. */
export function report(thrown: unknown) {
  const { message, detail } = toProblem(thrown);
  if (!toasts.some((toast) => toast.message === message)) toasts.push({ message, detail });
}
