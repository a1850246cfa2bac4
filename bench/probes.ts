// These functions run in the page, so each stands alone.

export interface Frames {
  /** From each frame to the next, drawing included. */
  intervals: number[];
  /** The script and layout of the host's events and of frame callbacks, in each frame. Only in the window. */
  work: number[];
  /** From each key to the end of the frame that shows it. */
  keys: number[];
}

export type Action = { go: string } | { click: string } | { type: string; into: string } | { shortcut: string };

export interface Sight {
  text: string;
  selector: string;
}

declare global {
  interface Window {
    __TAURI_INTERNALS__?: { callbacks: Map<number, (data: unknown) => void> };
    seen?: Promise<number>;
    endRecording?: () => Frames;
  }
}

/** Does the action, and sets `window.seen` to the time at which the frame that shows the text has been drawn. */
export function watch([action, { text, selector }]: [Action | null, Sight]): number {
  const start = Date.now();
  const isInView = (element: Element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight && element.textContent.includes(text);
  };
  window.seen = new Promise((resolve) => {
    const look = () => {
      if ([...document.querySelectorAll(selector)].some(isInView)) setTimeout(() => resolve(Date.now()));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  });
  const find = <E extends HTMLElement>(selector: string, words = "") => {
    const found = [...document.querySelectorAll<E>(selector)].findLast((one) => one.textContent.includes(words));
    if (!found) throw new Error(`There is no ${selector} ${words} in: ${document.body.innerText.slice(-600)}`);
    return found;
  };
  if (!action) return start;
  if ("go" in action) location.hash = action.go;
  else if ("click" in action) find("main button", action.click).click();
  else if ("shortcut" in action) {
    const key = { key: action.shortcut, code: `Key${action.shortcut.toUpperCase()}`, ctrlKey: true };
    document.body.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }));
  } else {
    const field = find<HTMLInputElement>(action.into);
    field.focus();
    field.select();
    document.execCommand("insertText", false, action.type);
  }
  return start;
}

/** Null if it has not been seen within a few seconds, since a driver's patience with one script is short. */
export function whenSeen() {
  return Promise.race([window.seen, new Promise<null>((resolve) => setTimeout(resolve, 5000, null))]);
}

export function recordFrames() {
  const frames: Frames = { intervals: [], work: [], keys: [] };
  let [last, work] = [performance.now(), 0];
  let next = requestAnimationFrame(function frame() {
    const now = performance.now();
    frames.intervals.push(now - last);
    frames.work.push(work);
    [last, work, next] = [now, 0, requestAnimationFrame(frame)];
  });

  const counted =
    <Argument>(callback: (argument: Argument) => void) =>
    (argument: Argument) => {
      const start = performance.now();
      callback(argument);
      // Svelte has queued its update before this, and asking for a size forces the layout.
      queueMicrotask(() => {
        void document.body.offsetHeight;
        work += performance.now() - start;
      });
    };
  const callbacks = window.__TAURI_INTERNALS__?.callbacks ?? new Map<number, (data: unknown) => void>();
  const plain = new Map(callbacks);
  for (const [id, callback] of plain) callbacks.set(id, counted(callback));
  const requestFrame = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => requestFrame(counted(callback));

  const onKey = ({ timeStamp }: Event) =>
    requestAnimationFrame(() => setTimeout(() => frames.keys.push(performance.now() - timeStamp)));
  addEventListener("keydown", onKey, true);

  window.endRecording = () => {
    cancelAnimationFrame(next);
    window.requestAnimationFrame = requestFrame;
    removeEventListener("keydown", onKey, true);
    for (const [id, callback] of plain) if (callbacks.has(id)) callbacks.set(id, callback);
    return frames;
  };
}
