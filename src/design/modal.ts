import { on } from "svelte/events";

/** Opens a dialog, and calls `onclose` when the user closes it. */
export const modal = (onclose: () => void) => (dialog: HTMLDialogElement) => {
  dialog.showModal();
  // `close` comes with the next frame, by when a quick key has found the dialog neither open nor gone.
  const listeners = [on(dialog, "cancel", onclose), on(dialog, "close", onclose)];
  return () => listeners.forEach((remove) => remove());
};
