// Many sessions, rows, windows and files.
import { mkdirSync, writeFileSync } from "node:fs";
import type { Holdfast } from "../tests/harness/holdfast.ts";
import type { Sandbox } from "../tests/harness/sandbox.ts";
import { until } from "../tests/harness/wait.ts";
import { atTwoSizes, median, medians, percentile, report, timed } from "./figures.ts";
import { bench, closeWindows, launch, shown, stored, timeProgram, timeRun, turnEnded } from "./rig.ts";
import { endOf, inTranscript, type Screen } from "./screen.ts";
import { memoryMiB, windowPids } from "./usage.ts";

async function output(sandbox: Sandbox, program: string, ...args: string[]) {
  const { status, stdout, stderr } = await sandbox.spawn(program, args).exited;
  if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
  return stdout.trim();
}

const sql = (sandbox: Sandbox, statement: string) =>
  output(sandbox, "sqlite3", `${sandbox.data}/holdfast.db`, statement);
const option = (text: string) => ({ selector: "[role=option]", text });

bench("sessions: a long list", async ({ desktop, holdfast, sandbox }) => {
  const first = await stored(holdfast, "hello");
  await atTwoSizes("sessions", 10_000, async (size) => {
    // Copies of the first, since starting this many agents would take minutes.
    await closeWindows(sandbox);
    await holdfast.stopHost();
    await sql(
      sandbox,
      `INSERT OR IGNORE INTO sessions (id, updated_at, summary, record)
       SELECT 'copy-' || value, updated_at - value,
         json_set(summary, '$.id', 'copy-' || value, '$.title', 'Copy ' || value, '$.cwd', '/projects/' || (value % 40)), record
       FROM sessions, generate_series(1, ${size}) WHERE id = '${first.id}'`,
    );
    const window = await launch(desktop);
    const listed = await window.load({ selector: "nav a", text: "Copy" });
    const session = await shown(holdfast, window);
    return {
      "page load to list": listed,
      "holdfast list": await median(3, () => timeProgram(() => holdfast.spawn(["list"]), "hello")),
      "a short turn": await window.stream(session, "flood 1"),
      switch: await median(5, () => window.reopen(first, endOf("hello"))),
      "open the palette": await window.time({ shortcut: "k" }, option("hello")),
      "find one by name": await window.time({ type: "Copy 987", into: "dialog input" }, option("Copy 987")),
    };
  });
});

async function longSession(holdfast: Holdfast, window: Screen, rows: number) {
  const { sandbox } = holdfast;
  const api = await holdfast.api();
  const prompt = `history ${rows}`;
  const short = await stored(holdfast, "history 100");
  const began = performance.now();
  const session = await stored(holdfast, prompt);
  const store = performance.now() - began;
  const unindexed = `SELECT (SELECT count(*) FROM search_stale) + (SELECT max(id) FROM session_messages) - reached FROM search_progress`;
  const index = await timed(() =>
    until(
      () => sql(sandbox, unindexed),
      (count) => count === "0",
      600_000,
    ),
  );

  const reopen = await medians(7, {
    short: () => window.reopen(short, endOf("history 100")),
    long: () => window.reopen(session, endOf(prompt)),
  });
  report(`reopen ${rows.toLocaleString("en")} rows: against 100`, reopen.long / reopen.short, "x", { atMost: 1.5 });
  const rare = `parse_${rows / 2 + 2}(`;
  for (const [kind, query] of Object.entries({ common: "signature", rare, absent: "zeppelin" })) {
    const ms = await median(5, () => timed(() => api.call("search_sessions", { query, limit: 20 })));
    report(`search ${rows.toLocaleString("en")} rows: first page, ${kind} word`, ms, "ms", { atMost: 50 });
  }
  const unfold = await window.time({ click: "Worked" }, inTranscript("Step 2"));
  await window.time({ shortcut: "f" }, { selector: "[role=search]", text: "" });
  const find = await window.time({ type: rare, into: "[role=search] input" }, inTranscript(rare));
  await window.leave();
  // Only the end is kept, since the whole can be longer than a string may be.
  const printing = (...args: string[]) =>
    timeProgram(() =>
      sandbox.spawn("bash", ["-o", "pipefail", "-c", '"$@" | tail -c 2000', "-", holdfast.program, ...args]),
    );
  return {
    store,
    index,
    reopen: reopen.long,
    unfold,
    Find: find,
    "holdfast export": await printing("export", session.id),
    "holdfast show --json": await printing("show", "--json", session.id),
    delete: await timed(() => session.call("delete_session")),
  };
}

bench("rows: a long session", ({ holdfast, window }) =>
  atTwoSizes("rows", 50_000, (rows) => longSession(holdfast, window, rows)),
);

bench("million: the longest session", { tag: "@extra" }, ({ holdfast, window }) =>
  atTwoSizes("rows", 1_000_000, (rows) => longSession(holdfast, window, rows)),
);

bench("turns: a session of many", ({ holdfast, window }) =>
  atTwoSizes("turns", 1000, async (size) => {
    const session = await stored(holdfast, "hello");
    const api = await holdfast.api();
    const turn = async (prompt: string) => {
      await session.send(prompt);
      while ((await api.call("list_sessions", {})).some(({ status }) => status === "running"));
    };
    const all = await timed(async () => {
      for (let count = 1; count < size; count++) await turn("history 4");
    });
    let chunks = 0;
    return {
      "all of them": all,
      reopen: await median(5, () => window.reopen(session, endOf("history 4"))),
      "one more, on screen": await median(5, () => window.stream(session, `flood ${++chunks}`)),
      "holdfast show": await timeProgram(() => holdfast.spawn(["show", session.id])),
    };
  }),
);

bench("windows: ten on one session", async ({ desktop, holdfast, sandbox }) => {
  const window = await launch(desktop);
  let open = 1;
  await atTwoSizes("windows", 10, async (size) => {
    const session = await shown(holdfast, window);
    for (; open < size; open++)
      await desktop.app?.inNewWindow(async () => desktop.app?.invoke("open_window", { sessionId: session.id }));
    await window.open(session, endOf("hello"));
    let chunks = 20_000;
    const ms = await median(3, () => window.stream(session, `flood ${chunks++}`));
    report(`memory of ${size} windows`, memoryMiB(windowPids(sandbox)), "MiB");
    await turnEnded(session);
    return { "flood 20000 on screen": ms };
  });
});

bench("files: a large repository", { tag: "@extra" }, ({ holdfast, sandbox, window }) =>
  atTwoSizes("files", 100_000, async (size) => {
    const project = `${sandbox.root}/files-${size}`;
    for (let file = 0; file < size; file++) {
      const folder = `${project}/package${Math.floor(file / 100)}`;
      if (file % 100 === 0) mkdirSync(folder, { recursive: true });
      writeFileSync(`${folder}/module${file}.ts`, `export const part = ${file % 100};\n`);
    }
    const git = (...args: string[]) =>
      output(
        sandbox,
        "git",
        "-C",
        project,
        "-c",
        "user.name=Bench",
        "-c",
        "user.email=bench@localhost",
        "-c",
        "gc.auto=0",
        ...args,
      );
    await git("init");
    await git("add", ".");
    await git("commit", "--quiet", "--message", "Start");

    const turn = await median(3, () => timeRun(holdfast, "hello", "--cwd", project));
    await shown(holdfast, window, "--cwd", project);
    let next = 1000;
    const mention = (name: string) => window.time({ type: `@${name}`, into: "main textarea" }, option(`${name}.ts`));
    return {
      "a turn with checkpoints": turn,
      "first @": await mention("module7777"),
      "next @": await median(5, () => mention(`module${(next += 1111)}`)),
    };
  }),
);

bench("soak: 2,000,000 chunks and 500 switches", { tag: "@extra" }, async ({ holdfast, sandbox, window }) => {
  const [streaming, other] = [await stored(holdfast, "hello"), await stored(holdfast, "history 1000")];
  const { hostPid } = await holdfast.api();
  const samples: Record<string, number[]> = { window: [], host: [] };
  for (let round = 0; round < 250; round++) {
    await window.open(other, endOf("history 1000"));
    await window.open(streaming, inTranscript("END"));
    // The sizes differ, since a reply is known by its prompt.
    await window.stream(streaming, `flood ${8000 + round}`);
    samples.window?.push(memoryMiB(windowPids(sandbox)));
    samples.host?.push(memoryMiB([hostPid]));
  }
  for (const [name, all] of Object.entries(samples)) {
    const fifths = [0, 1, 2, 3, 4].map((fifth) => percentile(all.slice(fifth * 50, fifth * 50 + 50), 50));
    fifths.forEach((value, fifth) => report(`soak: ${name}, median of fifth ${fifth + 1}`, value, "MiB"));
    report(`soak: ${name}, last fifth against third`, Number(fifths[4]) / Number(fifths[2]), "x", { atMost: 1.1 });
  }
});
