/** The key code of every key that an input method has taken. */
const IME_KEY_CODE = 229;
/** No hand presses a second key this soon after confirming text. */
const SAME_PRESS_MS = 100;

type Key = Pick<KeyboardEvent, "key" | "isComposing" | "keyCode" | "timeStamp">;

export const isImeKey = (event: Key) => event.isComposing || event.keyCode === IME_KEY_CODE;

/**
 * Tells the keys that belong to an input method from the user's own. Chromium sends the confirming Enter before
 * `compositionend`; WebKit sends it after, when it can look like any other.
 */
export class ImeGuard {
  #keyCameFirst = false;
  #endedAt = -Infinity;

  compositionEnded({ timeStamp }: { timeStamp: number }) {
    this.#endedAt = this.#keyCameFirst ? -Infinity : timeStamp;
    this.#keyCameFirst = false;
  }

  /** Call it for every keydown. */
  takes(event: Key): boolean {
    const ending = event.key === "Enter" || event.key === "Escape";
    const late = ending && event.timeStamp - this.#endedAt < SAME_PRESS_MS;
    this.#endedAt = -Infinity;
    this.#keyCameFirst = ending && event.isComposing;
    return late || isImeKey(event);
  }
}
