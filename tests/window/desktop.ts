import { writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { test as base, kill, until } from "../harness/index.ts";
import type { Program } from "../harness/program.ts";
import type { Sandbox } from "../harness/sandbox.ts";
import { App } from "./webdriver.ts";

/** It lists no services, so nothing of the machine's desktop is started. */
const busConfig = (socket: string) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>`;

/** A desktop of the test's own: a display, a window manager and a session bus. */
export class Desktop {
  /** The latest launch. */
  app?: App;
  #sandbox: Sandbox;
  #binary: string;
  #notifications!: Program;
  #driver?: Program;
  #clipboard?: Program;

  constructor(sandbox: Sandbox, binary: string) {
    this.#sandbox = sandbox;
    this.#binary = binary;
  }

  async start(...displayOptions: string[]) {
    const sandbox = this.#sandbox;
    const display = sandbox.spawn("Xvfb", [
      "-displayfd",
      "1",
      "-screen",
      "0",
      "1440x960x24",
      "-nolisten",
      "tcp",
      "-noreset",
      // A key that a busy machine is slow to release must not repeat.
      "-r",
      ...displayOptions,
    ]);
    const config = sandbox.write(`${sandbox.root}/bus.conf`, busConfig(`${sandbox.root}/bus`));
    const bus = sandbox.spawn("dbus-daemon", [`--config-file=${config}`, "--print-address", "--nofork"]);
    await until(() => display.stdout.endsWith("\n") && bus.stdout.endsWith("\n"));
    Object.assign(sandbox.env, {
      DISPLAY: `:${display.stdout.trim()}`,
      DBUS_SESSION_BUS_ADDRESS: bus.stdout.trim(),
      NO_AT_BRIDGE: "1",
    });
    sandbox.spawn("openbox", ["--sm-disable"]);
    this.#notifications = sandbox.spawn("dbus-monitor", ["interface=org.freedesktop.Notifications,member=Notify"]);
    await this.#notifications.prints("NameLost");
    await until(async () => (await sandbox.spawn("wmctrl", ["-m"]).exited).status === 0);
  }

  async launch() {
    await this.#driver?.kill();
    const port = await freePort();
    this.#driver = this.#sandbox.spawn("WebKitWebDriver", [`--port=${port}`], {
      env: { TAURI_WEBVIEW_AUTOMATION: "true" },
    });
    const url = `http://127.0.0.1:${port}`;
    await until(() => fetch(`${url}/status`).then(Boolean, () => false));
    this.app = await App.launch(url, this.#binary);
    await this.windows(1);
    await this.app.shows("New session");
    return this.app;
  }

  /** Starts the program as a user would, with no driver. */
  run(env = {}) {
    return this.#sandbox.spawn(this.#binary, [], { env });
  }

  get pids() {
    return this.#sandbox.processes().flatMap(({ pid, command }) => (command.startsWith(this.#binary) ? [pid] : []));
  }

  /** Waits until this many windows are open, dialogs included, and gives them oldest first. */
  async windows(count: number) {
    const list = async () => {
      const { status, stdout } = await this.#sandbox.spawn("wmctrl", ["-lG"]).exited;
      // It gives up halfway when a window closes under it.
      if (status !== 0) return [];
      return [...stdout.matchAll(/^(\w+) +\S+ +(\S+) +(\S+) +(\d+) +(\d+) +\S+ (.*)$/gm)].map(
        ([, id, x, y, width, height, title]) => ({ id, x: +x, y: +y, width: +width, height: +height, title }),
      );
    };
    return until(list, (windows) => windows.length === count);
  }

  /** As the button in the title bar does. */
  async close(window) {
    await this.tool("wmctrl", "-ic", window.id);
  }

  async focus(window) {
    await this.tool("xdotool", "windowactivate", "--sync", window.id);
  }

  /** Clicks one of the buttons that share the foot of a native dialog, counted from the left. */
  async choose(dialog, button: number, of: number) {
    await this.focus(dialog);
    const [x, y] = [(dialog.width * (button - 0.5)) / of, dialog.height - 15].map(Math.round).map(String);
    await this.tool("xdotool", "mousemove", "--window", dialog.id, x, y, "click", "1");
  }

  /** Returns once the display knows that the clipboard has this file in it. */
  async copy(type: string, file: string) {
    await this.#clipboard?.kill();
    const xclip = (...args: string[]) => this.#sandbox.spawn("xclip", ["-selection", "clipboard", ...args]);
    this.#clipboard = xclip("-quiet", "-target", type, file);
    await until(async () => (await xclip("-out", "-target", "TARGETS").exited).stdout.includes(type));
  }

  /** The title and body of each notification that went over the bus. */
  get notifications() {
    const calls = this.#notifications.stdout.split("member=Notify").slice(1);
    const strings = calls.map((call) => [...call.matchAll(/^ {3}string "(.*)"$/gm)].map(([, text]) => text));
    return strings.filter((texts) => texts.length === 4).map(([, , title, body]) => ({ title, body }));
  }

  async tool(name: string, ...args: string[]) {
    const { status, stderr } = await this.#sandbox.spawn(name, args).exited;
    if (status !== 0) throw new Error(`${name} ${args.join(" ")} failed: ${stderr}`);
  }
}

function freePort() {
  return new Promise<number>((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

export const test = base.extend<{ desktop: Desktop }>({
  desktop: async ({ sandbox, programs }, use, testInfo) => {
    const desktop = new Desktop(sandbox, `${programs}/holdfast-desktop`);
    await desktop.start();
    await use(desktop);
    if (testInfo.status !== testInfo.expectedStatus) {
      const keep = (png: Buffer) => writeFileSync(testInfo.outputPath("window.png"), png);
      await desktop.app?.screenshot().then(keep, (error) => console.warn(`No screenshot: ${error.message}`));
    }
    // The app would start a new host after the sandbox has stopped this one.
    for (const pid of desktop.pids) kill(pid, "SIGTERM");
    await until(() => desktop.pids.length === 0);
  },
});
