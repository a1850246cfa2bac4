// A sample is a data folder with its project, as one format stored them, and what that version read back.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { sql } from "../scenarios/database.ts";

const file = (format: string, ending: string) => `${import.meta.dirname}/${format}.${ending}`;

/** All that a user can read of these sessions. */
export async function readBack(holdfast, ids: string[]) {
  const api = await holdfast.api();
  const sessions = [];
  for (const session of ids.map((id) => holdfast.session(id))) {
    const [shown, rows] = [await session.show(), await session.rows()];
    const helpers = shown.tasks.filter(({ kind }) => kind === "helper");
    const commands = rows.filter(({ body }) => body.command);
    const files = rows.flatMap(({ body }) => body.attachments ?? []);
    sessions.push({
      shown,
      rows,
      helpers: await Promise.all(helpers.map(({ id }) => session.rows({ helper: id }))),
      output: await Promise.all(commands.map(({ id }) => session.call("read_output", { row: id, from: 0 }))),
      files: await Promise.all(files.map(({ id, name }) => session.call("read_attachment", { id, name }))),
      draft: await session.call("get_draft"),
      patch: await holdfast.ok("diff", session.id),
    });
  }
  return {
    sessions,
    worktrees: await api.call("list_worktrees", {}),
    trusted: await api.call("list_project_commands", { folder: holdfast.sandbox.project }),
  };
}

export async function pack(format: string, sandbox, facts: object) {
  await sql(sandbox, "PRAGMA wal_checkpoint(TRUNCATE)");
  const leftOut = ["logs", "processes", "host.*", "settings.toml", "holdfast.db-*", "*.sample"];
  const flags = ["--owner=0", "--group=0", "--numeric-owner", ...leftOut.map((name) => `--exclude=${name}`)];
  execFileSync("tar", ["-czf", file(format, "tar.gz"), ...flags, "-C", sandbox.root, "data", "project"]);
  writeFileSync(file(format, "json"), `${JSON.stringify({ root: sandbox.root, ...facts })}\n`);
}

/** Puts the sample in the sandbox, with every path that it holds moved there too, and gives its facts. */
export async function unpack(format: string, sandbox) {
  const facts = readFileSync(file(format, "json"), "utf8");
  const { root } = JSON.parse(facts);
  execFileSync("tar", ["-xzf", file(format, "tar.gz"), "--no-same-owner", "-C", sandbox.root]);
  for (const path of execFileSync("grep", ["-rIlF", root, sandbox.root], { encoding: "utf8" }).trim().split("\n")) {
    writeFileSync(path, readFileSync(path, "utf8").replaceAll(root, sandbox.root));
  }
  const moves = await sql(
    sandbox,
    `SELECT format('UPDATE %s SET %s = replace(%s, %Q, %Q) WHERE instr(%s, %Q);',
                   t.name, c.name, c.name, '${root}', '${sandbox.root}', c.name, '${root}')
     FROM (SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'search%' LIMIT -1 OFFSET 0) t,
          pragma_table_info(t.name) c
     WHERE c.type = 'TEXT'`,
  );
  await sql(sandbox, moves);
  return JSON.parse(facts.replaceAll(root, sandbox.root));
}
