import type { SessionSummary } from "../api";
import { pathEnd } from "../format/paths";
import { withMachine } from "../machines/names";

export type Entry =
  | { type: "heading"; key: string; name: string; path?: string }
  | { type: "archive"; key: string; count: number }
  | { type: "session"; key: string; session: SessionSummary };

/** Names each folder by its last part, or by two where that would be ambiguous. */
export function projectNames(folders: string[]): Map<string, string> {
  const uses = new Map<string, number>();
  for (const folder of folders) uses.set(pathEnd(folder), (uses.get(pathEnd(folder)) ?? 0) + 1);
  return new Map(folders.map((folder) => [folder, pathEnd(folder, uses.get(pathEnd(folder)) === 1 ? 1 : 2)]));
}

/** The list from top to bottom. Sessions keep their order within a group, and projects that of their first session. */
export function groupSessions(sessions: SessionSummary[], showArchived: boolean): Entry[] {
  const [asking, pinned, archived]: [Entry[], Entry[], Entry[]] = [[], [], []];
  const projects = new Map<string, { first: SessionSummary; entries: Entry[] }>();
  for (const session of sessions) {
    const entry: Entry = { type: "session", key: session.id, session };
    if (session.activity === "needs_answer") asking.push(entry);
    else if (session.archived) archived.push(entry);
    else if (session.pinned) pinned.push(entry);
    else {
      const place = `${session.remote ? `${session.remote.machine}:` : ""}${session.project ?? session.cwd}`;
      if (!projects.get(place)?.entries.push(entry)) projects.set(place, { first: session, entries: [entry] });
    }
  }
  const group = (name: string, entries: Entry[] = [], path?: string): Entry[] =>
    entries.length > 0 ? [{ type: "heading", key: `heading ${path ?? name}`, name, path }, ...entries] : [];
  const archive: Entry[] = archived.length > 0 ? [{ type: "archive", key: "archive", count: archived.length }] : [];
  const names = projectNames([...new Set([...projects.values()].map(({ first }) => first.project ?? first.cwd))]);
  return [
    ...group("Needs you", asking),
    ...group("Pinned", pinned),
    ...[...projects].flatMap(([place, { first, entries }]) =>
      group(withMachine(names.get(first.project ?? first.cwd) ?? place, first), entries, place),
    ),
    ...archive,
    ...(showArchived ? archived : []),
  ];
}
