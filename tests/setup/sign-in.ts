import type { FakeAgent } from "../harness/fake/agent.ts";
import type { Sandbox } from "../harness/sandbox.ts";

/**
 * Makes the fake agent refuse sessions until the user has signed in: on a terminal with the code 4711, or through
 * `authenticate`.
 */
export function requireSignIn(fake: FakeAgent, sandbox: Sandbox) {
  const token = `${sandbox.home}/token`;
  const script = `#!/bin/sh
[ "$1" = login ] || exec ${fake.command}
[ -t 0 ] || { echo "This needs a terminal."; exit 2; }
printf '\\033[1mOpen\\033[0m https://example.com/device?for=%s\\nCode: ' "$LOGIN_FOR"
read code
[ "$code" = 4711 ] || { echo "That code is wrong."; exit 1; }
touch "$HOME/token"
`;
  sandbox.settings({ agents: { fake: { command: sandbox.write(`${sandbox.home}/fake-agent`, script, 0o755) } } });
  const authMethods = [
    { id: "code", name: "Device code", type: "terminal", args: ["login"], env: { LOGIN_FOR: "holdfast" } },
    { id: "browser", name: "Browser" },
  ];
  fake.handle("initialize", () => ({ protocolVersion: 1, agentCapabilities: fake.capabilities, authMethods }));
  fake.handle("authenticate", () => void sandbox.write(token, ""));
  fake.handle("session/new", ({ cwd }, process) => {
    if (!sandbox.has(token)) throw Object.assign(new Error("Authentication required"), { code: -32000 });
    return { sessionId: fake.open(process, crypto.randomUUID(), cwd).id };
  });
}
