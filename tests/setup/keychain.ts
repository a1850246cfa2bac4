import { until } from "../harness/index.ts";
import type { Sandbox } from "../harness/sandbox.ts";

/** Points the sandbox at a bus of its own, which is not running, so that no test can reach the user's keychain. */
export function withoutKeychain(sandbox: Sandbox) {
  sandbox.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${sandbox.root}/bus`;
}

/** A real secret service on that bus. It gives the way to read an agent's key with another program. */
export async function startKeychain(sandbox: Sandbox) {
  withoutKeychain(sandbox);
  const config = sandbox.write(
    `${sandbox.root}/bus.conf`,
    `<busconfig><type>session</type><listen>${sandbox.env.DBUS_SESSION_BUS_ADDRESS}</listen>
     <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  );
  await sandbox.spawn("dbus-daemon", ["--nofork", "--print-address", "--config-file", config]).prints("unix:");
  sandbox.spawn("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"], { input: "password" });
  const secretTool = (args: string[], input?: string) => sandbox.spawn("secret-tool", args, { input }).exited;
  await until(async () => (await secretTool(["store", "--label=ready", "ready", "yes"], "yes")).status === 0);
  return async (agent: string) => (await secretTool(["lookup", "service", "holdfast", "username", agent])).stdout;
}
