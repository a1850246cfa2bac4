import { toProblem } from "../api/error";

/** Failures of actions that have no place of their own to show them. */
export const toasts = $state<{ message: string; detail: string | null }[]>([]);

/** The banner gives the cause for as long as it lasts. A toast stays, so it says only what will still be true. */
const CUT_OFF = {
  message: "The connection was lost, so your last action may not have been carried out.",
  detail: null,
};

/** For `.catch(report)`. */
export function report(thrown: unknown) {
  const problem = toProblem(thrown);
  const { message, detail } = problem.code === "disconnected" ? CUT_OFF : problem;
  if (!toasts.some((toast) => toast.message === message)) toasts.push({ message, detail });
}
