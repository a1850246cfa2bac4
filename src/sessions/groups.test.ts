import { expect, test } from "vitest";
import type { SessionSummary } from "../api";
import { groupSessions } from "./groups";

const session = (id: string, cwd: string, more = {}) => ({ id, cwd, activity: "idle", ...more }) as SessionSummary;

test("sessions that ask come first, then pinned ones, then projects told apart by name", () => {
  const sessions = [
    session("a", "/shop/api"),
    session("b", "/blog"),
    session("c", "/blog", { pinned: true }),
    session("d", "/bank/api"),
    session("e", "/blog", { activity: "needs_answer", archived: true }),
    session("f", "/blog", { archived: true }),
  ];
  const names = groupSessions(sessions, false).map((entry) => (entry.type === "heading" ? entry.name : entry.key));
  expect(names.join(" ")).toBe("Needs you e Pinned c shop/api a blog b bank/api d archive");
});
