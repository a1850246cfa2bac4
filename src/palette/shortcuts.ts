/** The keys of commands. "Ctrl" is also ⌘. */
export const KEYS = {
  palette: "Ctrl+K",
  sheet: "Ctrl+/",
  newSession: "Ctrl+Shift+O",
  settings: "Ctrl+,",
  message: "Ctrl+I",
  find: "Ctrl+F",
  previousTurn: "Alt+↑",
  nextTurn: "Alt+↓",
};

export const SHEET: Record<string, [does: string, keys: string][]> = {
  Anywhere: [
    ["Search sessions, messages and commands", KEYS.palette],
    ["New session", KEYS.newSession],
    ["Settings", KEYS.settings],
    ["These shortcuts", KEYS.sheet],
  ],
  Writing: [
    ["Go to the message box", KEYS.message],
    ["Send, or queue during a turn", "Enter"],
    ["Send now, into the running turn", "Ctrl+Enter"],
    ["Send after background work", "Alt+Enter"],
    ["New line", "Shift+Enter"],
    ["Mention a file", "@"],
    ["Use one of the agent’s commands", "/"],
    ["Earlier prompts, from an empty box", "↑"],
    ["Stop the reply", "Esc"],
  ],
  Reading: [
    ["Find in the session", KEYS.find],
    ["Next match", "Enter"],
    ["Previous match", "Shift+Enter"],
    ["Previous turn", KEYS.previousTurn],
    ["Next turn", KEYS.nextTurn],
    ["Start of the transcript", "Home"],
    ["End of the transcript", "End"],
  ],
};

const isMac = navigator.platform.startsWith("Mac");

export const spelled = (keys: string) =>
  (isMac ? keys.replace("Ctrl", "⌘").replace("Alt", "⌥") : keys).replaceAll("+", " ");

/** A key press, written as in `KEYS`. */
export function keysOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  // A Cyrillic or Greek layout goes by the key's place. On some layouts, / needs Shift.
  const latin = /^[^\0-\x7f]$/.test(key) && code.startsWith("Key") ? code.slice(3) : key.toUpperCase();
  const name = { ArrowUp: "↑", ArrowDown: "↓" }[key] ?? latin;
  const held = [(isMac ? metaKey : ctrlKey) && "Ctrl", altKey && "Alt", shiftKey && name !== "/" && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}
