/** The `@file` or `/command` that is being typed. `start` is the place of its sign, and `end` that of the caret. */
export interface Trigger {
  sign: "@" | "/";
  query: string;
  start: number;
  end: number;
}

const LONGEST = 200;

export function triggerAt(text: string, end: number): Trigger | null {
  const typed = text.slice(Math.max(0, end - LONGEST), end);
  if (end <= LONGEST && /^\/[^\s/]*$/.test(typed)) return { sign: "/", query: typed.slice(1), start: 0, end };
  const query = /(?:^|[\s([{"'`\p{sc=Han}\u3000-\u30ff，])@(\S*)$/u.exec(typed)?.[1];
  return query === undefined ? null : { sign: "@", query, start: end - query.length - 1, end };
}

/** Whether the text still has `@` and the end of this absolute path. */
export function isMentioned(path: string, text: string): boolean {
  const names = path.split("/");
  return names.some((name, index) => name !== "" && text.includes(`@${names.slice(index).join("/")}`));
}
