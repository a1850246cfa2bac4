// What the load agent sends for each prompt. A prompt is a load's name and its size, such as `flood 20000`.

/** @typedef {Record<string, unknown>} Update */
/** @typedef {{ turn: string, cwd: string }} Context */

/** Every reply ends in these words, followed by its prompt, so that one reply's end is not taken for another's. */
export const END = "END-OF-REPLY";

/** @param {string} text */
export const say = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

/** @param {number} index */
function sentence(index) {
  const gap = index % 10 === 9 ? "\n\n" : " ";
  return `Chunk ${String(index).padStart(6, "0")} has **bold** and \`code\`.${gap}`;
}

/** @param {number} index */
const explanation = (index) =>
  [
    `### Step ${index}\n`,
    `This makes **module ${index}** report a bad input from \`parse()\`.\n`,
    "- trim the input\n- keep the signature\n",
    "```rust",
    `fn parse_${index}(text: &str) -> Result<u32, Error> {`,
    "    let n = text.trim().parse()?;",
    `    Ok(n + ${index})`,
    "}\n```\n",
  ].join("\n");

/**
 * @param {number} count
 * @param {(index: number) => string} line
 */
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");

/**
 * @param {string} file
 * @param {string} oldText
 * @param {string} newText
 * @param {Context} context
 */
function* edit(file, oldText, newText, { turn, cwd }) {
  const toolCallId = `${turn}-${file}`;
  yield { sessionUpdate: "tool_call", toolCallId, title: `Edit ${file}`, kind: "edit", status: "in_progress" };
  const content = [{ type: "diff", path: `${cwd}/${file}`, oldText, newText }];
  yield { sessionUpdate: "tool_call_update", toolCallId, status: "completed", content };
}

/**
 * @param {string} id
 * @param {string} data
 */
const output = (id, data) => ({
  sessionUpdate: "tool_call_update",
  toolCallId: id,
  _meta: { terminal_output_delta: { terminal_id: id, data } },
});

/** @param {string} id */
const command = (id) => ({
  sessionUpdate: "tool_call",
  toolCallId: id,
  title: `./${id}.sh`,
  kind: "execute",
  status: "in_progress",
  rawInput: { command: `./${id}.sh` },
  content: [{ type: "terminal", terminalId: id }],
  _meta: { terminal_info: { terminal_id: id } },
});

/** @type {Record<string, (size: number, context: Context) => Iterable<Update>>} */
export const LOADS = {
  hello: () => [say("Hello.")],

  /** Chunks of about 40 bytes. */
  *flood(chunks) {
    for (let index = 0; index < chunks; index++) yield say(sentence(index));
  },

  /** Messages with a code block, and edits, by turns. */
  *history(items, context) {
    for (let index = 0; index < items; index++) {
      const source = (/** @type {number} */ b) =>
        `fn f${index}() -> u32 {\n    let a = 1;\n    let b = ${b};\n    a + b\n}\n`;
      if (index % 2 === 0) yield say(explanation(index));
      else yield* edit(`src/m${index}.rs`, source(2), source(index + 2), context);
    }
  },

  /** One message, in chunks of 1 kB. */
  *message(kilobytes) {
    for (let index = 0; index < kilobytes; index++) {
      yield say(
        `${lines(26, (line) => sentence(index * 26 + line))
          .slice(0, 998)
          .padEnd(998, ".")}\n\n`,
      );
    }
  },

  /** It is never closed. */
  *fence(count) {
    yield say("```ts\n");
    for (let index = 0; index < count; index++) yield say(`const value${index} = compute("row", ${index});\n`);
  },

  *table(rows) {
    yield say("| Test | File | Time | Result |\n| --- | --- | ---: | --- |\n");
    for (let row = 0; row < rows; row++) yield say(`| case ${row} | \`check_${row}\` | ${row % 97} ms | **ok** |\n`);
  },

  /** Every other line changes, so the diff has about this many lines. */
  diff(count, context) {
    const file = (/** @type {string} */ call) =>
      lines(Math.round(count / 1.5), (line) => `let value${line} = ${line % 2 ? call : "keep"}(${line});\n`);
    return edit("src/large.rs", file("before"), file("after"), context);
  },

  *tools(calls, { turn }) {
    for (let index = 0; index < calls; index++) {
      const toolCallId = `${turn}-${index}`;
      yield { sessionUpdate: "tool_call", toolCallId, title: `Read m${index}.rs`, kind: "read", status: "in_progress" };
      const content = [{ type: "content", content: { type: "text", text: lines(5, sentence) } }];
      yield { sessionUpdate: "tool_call_update", toolCallId, status: "completed", content };
    }
  },

  /** One command that prints this many lines, a hundred at a time. */
  *output(count, { turn }) {
    yield command(turn);
    for (let at = 0; at < count; at += 100) {
      yield output(
        turn,
        lines(100, (line) => `\x1b[32mCompiling\x1b[0m crate-${at + line} v1.0.0\n`),
      );
    }
    yield { sessionUpdate: "tool_call_update", toolCallId: turn, status: "completed" };
  },

  /** Background shells that outlive the turn. */
  *tasks(count) {
    for (let index = 0; index < count; index++) {
      const id = `task-${index}`;
      yield command(id);
      const task = { asyncTaskId: id, toolCallId: id, name: `Task ${index}`, taskType: "shell", canStop: true };
      yield { sessionUpdate: "async_task_spawned", ...task };
    }
  },

  /** Lines of output from the first twenty of those shells, in turn. */
  *progress(count) {
    for (let index = 0; index < count; index++) yield output(`task-${index % 20}`, `step ${index}\n`);
  },
};
