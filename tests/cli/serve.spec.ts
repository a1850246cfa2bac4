import { statSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { expect, test } from "../harness/index.ts";

const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
};
const LIST = JSON.stringify({ type: "request", id: 1, request: { method: "list_sessions", params: {} } }, null, 2);
const EMPTY_LIST = { type: "reply", id: 1, result: [] };

const fetchHead = (port: number, path: string, headers = {}) =>
  new Promise<IncomingMessage>((resolve, reject) => {
    const done = (response: IncomingMessage) => (response.socket.destroy(), resolve(response));
    get({ host: "127.0.0.1", port, path, headers }, done).on("upgrade", done).on("error", reject);
  });

/** A socket opened by a page of the server. Each `ask` gives the next frame, or the code with which it was closed. */
async function openSocket(page, { origin }, token: string | null) {
  await page.goto(`${origin}/icon.svg`);
  const socket = await page.evaluateHandle(
    async (protocols) => {
      const socket = new WebSocket(`ws://${location.host}/socket`, protocols);
      const closed = new Promise((resolve) => (socket.onclose = ({ code }) => resolve(code)));
      await new Promise((resolve) => (socket.onopen = resolve));
      return { socket, closed };
    },
    token === null ? ["holdfast"] : ["holdfast", `token.${token}`],
  );
  const ask = ({ socket, closed }, frame) => {
    socket.send(frame);
    return Promise.race([
      closed,
      new Promise((resolve) => (socket.onmessage = ({ data }) => resolve(JSON.parse(data)))),
    ]);
  };
  return () => socket.evaluate(ask, LIST);
}

test("the link is alone on the first line, and its token outlives a restart", async ({ holdfast, sandbox }) => {
  const first = await holdfast.serve();
  expect(first.program.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[0-9a-f]{64}\n$/);
  expect(statSync(`${sandbox.data}/serve.token`).mode & 0o777).toBe(0o600);
  const taken = await holdfast.cli("serve", "--port", String(first.port));
  expect(taken).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("--port") });

  await first.program.kill();
  expect((await holdfast.serve(first.port)).url).toBe(first.url);
});

test("it listens on loopback alone", async ({ holdfast, sandbox }) => {
  const { port } = await holdfast.serve();
  const hex = port.toString(16).toUpperCase().padStart(4, "0");
  expect(sandbox.read("/proc/net/tcp").match(new RegExp(`\\w+(?=:${hex} 0+:0+ 0A)`, "g"))).toEqual(["0100007F"]);
});

test("the views come under a strict policy, and nothing else is served", async ({ holdfast }) => {
  const { port } = await holdfast.serve();
  const { statusCode, headers } = await fetchHead(port, "/");
  expect([statusCode, headers["content-type"]]).toEqual([200, "text/html"]);
  const policy = String(headers["content-security-policy"]);
  expect(policy.split("; ")).toEqual(
    expect.arrayContaining(["default-src 'self'", "script-src 'self'", "connect-src 'self'", "frame-ancestors 'none'"]),
  );
  expect(policy).not.toContain("unsafe");
  for (const path of ["/missing", "/../package.json", "/%2e%2e/package.json", "/assets"]) {
    expect((await fetchHead(port, path)).statusCode, path).toBe(404);
  }
});

test("a foreign Host or Origin is refused, even with the token", async ({ holdfast }) => {
  const { port, origin, token } = await holdfast.serve();
  const upgrade = async (headers) =>
    (await fetchHead(port, "/socket", { ...UPGRADE, "sec-websocket-protocol": `holdfast, token.${token}`, ...headers }))
      .statusCode;
  expect(await upgrade({ origin })).toBe(101);
  expect(await upgrade({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(101);

  for (const headers of [
    {},
    { origin: "null" },
    { origin: "http://other.test" },
    { origin: `http://127.0.0.1:${port + 1}` },
    { host: `other.test:${port}`, origin: `http://other.test:${port}` },
    { host: "localhost.other.test", origin: "http://localhost.other.test" },
  ]) {
    expect(await upgrade(headers), JSON.stringify(headers)).toBe(403);
  }
  expect((await fetchHead(port, "/", { host: `other.test:${port}` })).statusCode).toBe(403);
});

test("only the right token reaches the host, and no token is logged", async ({ holdfast, sandbox, page }) => {
  sandbox.env.HOLDFAST_LOG = "trace";
  const server = await holdfast.serve();
  for (const token of [null, "", server.token.slice(0, -1), "0".repeat(64)]) {
    expect(await (await openSocket(page, server, token))()).toBe(4401);
  }
  expect((await holdfast.json("host", "status")).running).toBe(false);

  expect(await (await openSocket(page, server, server.token))()).toEqual(EMPTY_LIST);
  const logs = ["serve", "host"].map((name) => sandbox.read(`${sandbox.data}/logs/${name}.log`));
  expect([...logs, server.program.stderr].join()).not.toContain(server.token.slice(0, 32));
});

test("--new-token shuts out the old link, also on a socket that is open", async ({ holdfast, page }) => {
  const server = await holdfast.serve();
  const ask = await openSocket(page, server, server.token);
  expect(await ask()).toEqual(EMPTY_LIST);

  const renewed = holdfast.spawn(["serve", "--port", "0", "--new-token"]);
  await renewed.prints("#token=");
  expect(await ask()).toBe(4401);
  expect(await (await openSocket(page, server, renewed.stdout.trim().split("=")[1]))()).toEqual(EMPTY_LIST);
});

test("a revoked link that only listens hears no more", async ({ holdfast, page }) => {
  const { origin, token } = await holdfast.serve();
  await page.goto(`${origin}/icon.svg`);
  const listener = await page.evaluateHandle(async (token) => {
    const socket = new WebSocket(`ws://${location.host}/socket`, ["holdfast", `token.${token}`]);
    socket.onopen = () => socket.send(JSON.stringify({ type: "subscribe", id: 1, topic: { type: "sessions" } }));
    await new Promise((resolve) => (socket.onmessage = resolve));
    socket.send(JSON.stringify({ type: "acknowledge", id: 1, batch: 1 }));
    return {
      next: new Promise(
        (resolve) => (socket.onmessage = socket.onclose = (event) => resolve(event.code ?? event.data)),
      ),
    };
  }, token);

  await holdfast.spawn(["serve", "--port", "0", "--new-token"]).prints("#token=");
  await holdfast.start("A secret plan", { agent: "demo" });
  expect(await listener.evaluate(({ next }) => next)).toBe(4401);
});
