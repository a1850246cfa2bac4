import { get } from "node:http";
import { expect, test } from "../harness/index.ts";

const statusOf = (host: string, port: number, headers = {}) =>
  new Promise((resolve, reject) => {
    get({ host, port, headers, agent: false }, (response) => resolve(response.resume().statusCode)).on("error", reject);
  });

test("the link comes with a QR code of itself", async ({ holdfast, sandbox }) => {
  const { url, program } = await holdfast.serve();
  await program.prints("Anyone with this link");
  const lines = program.stderr.split("\n").filter((line) => /^[█▀▄ ]+$/.test(line));
  const dots = (line: string, lit: string) =>
    [...line].map((block) => (lit.includes(block) ? "0 0 0" : "1 1 1")).join(" ");
  const rows = lines.flatMap((line) => [dots(line, "█▀"), dots(line, "█▄")]).flatMap((row) => [row, row, row]);
  const picture = sandbox.write("code.pbm", `P1\n${lines[0].length * 3} ${rows.length}\n${rows.join("\n")}\n`);
  expect((await sandbox.spawn("zbarimg", ["--raw", "--quiet", "--nodbus", picture]).exited).stdout).toBe(`${url}\n`);
});

test("--bind listens on that address, and answers to it alone", async ({ holdfast }) => {
  const server = holdfast.spawn(["serve", "--port", "0", "--bind", "127.0.0.2"]);
  await server.prints(/^http:\/\/127\.0\.0\.2:\d+\/#token=/);
  const port = Number(new URL(server.stdout).port);
  expect(await statusOf("127.0.0.2", port)).toBe(200);
  expect(await statusOf("127.0.0.2", port, { host: `127.0.0.3:${port}` })).toBe(403);
});

test("--url lets in the proxy's name and origin, and no other", async ({ holdfast }) => {
  const server = holdfast.spawn(["serve", "--port", "0", "--url", "https://Holdfast.test:443/"]);
  await server.prints(/Listening on \S+\n/);
  await server.prints(/^https:\/\/holdfast\.test\/#token=/);
  const status = (headers) =>
    statusOf("127.0.0.1", Number(/Listening on [\d.]+:(\d+)/.exec(server.stderr)?.[1]), headers);
  expect(await status({ host: "holdfast.test", origin: "https://holdfast.test" })).toBe(200);
  expect(await status({ origin: "https://holdfast.test" })).toBe(200);
  for (const headers of [
    { host: "holdfast.test", origin: "http://holdfast.test" },
    { host: "holdfast.test", origin: "https://other.test" },
    { host: "other.test", origin: "https://holdfast.test" },
  ]) {
    expect(await status(headers), JSON.stringify(headers)).toBe(403);
  }
  expect((await holdfast.cli("serve", "--url", "https://holdfast.test/path")).stderr).toContain("with no path");
});
