import { readFileSync } from "node:fs";
import { commandLine, expect, test } from "../harness/index.ts";

const TEXT = "Fix the menu\r\nof the café\r\n";

function runOn({ program, sandbox }, bytes: Buffer) {
  sandbox.write("prompt.txt", bytes);
  return sandbox.spawn("sh", ["-c", `${commandLine(program)} run --agent fake - < prompt.txt`]).exited;
}

test("a prompt saved with a byte-order mark arrives as its text", async ({ holdfast, fake }) => {
  const wide = Buffer.from(`\uFEFF${TEXT}`, "utf16le");
  for (const bytes of [Buffer.from(`\uFEFF${TEXT}`), wide, Buffer.from(wide).swap16()]) {
    expect((await runOn(holdfast, bytes)).status).toBe(0);
    expect(fake.calls("session/prompt").at(-1).prompt[0].text).toBe(TEXT);
  }
});

test("a prompt that would be misread is refused with its line, and kept as it came", async ({ holdfast, fake }) => {
  for (const [bytes, line] of [
    [Buffer.from(TEXT, "latin1"), 2],
    [Buffer.from(TEXT, "utf16le"), 1],
  ] as const) {
    const { status, stderr } = await runOn(holdfast, bytes);
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringContaining(`Line ${line} of the prompt is not UTF-8`),
    });
    expect(readFileSync(/kept in (.*)/.exec(stderr)![1])).toEqual(bytes);
  }
  expect(fake.calls("session/prompt")).toEqual([]);
});
