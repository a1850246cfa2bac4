import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Program } from "../tests/harness/program.ts";
import type { Sandbox } from "../tests/harness/sandbox.ts";
import { until } from "../tests/harness/wait.ts";
import type { Desktop } from "../tests/window/desktop.ts";
import { AGENT, folder } from "./rig.ts";
import { memoryMiB, percentOfACore } from "./usage.ts";

const PATIENCE_MS = 120_000;
const KEYS = { newThread: "F6", history: "F7" };

/** Nothing that calls home or asks a question, and nothing that draws a frame by itself. */
const SETTINGS = {
  telemetry: { diagnostics: false, metrics: false },
  auto_update: false,
  auto_install_extensions: { html: false },
  title_bar: { show_sign_in: false },
  session: { trust_all_worktrees: true },
  cursor_blink: false,
  scrollbar: { show: "never" },
  theme: "One Light",
  agent: { default_width: 800, notify_when_agent_waiting: "never" },
};

/** Whether the display shows the dark bar that ends a reply. A border is not as tall, and the desktop is black. */
function showsBar(framebuffer: string) {
  const pixels = readFileSync(framebuffer);
  let [run, lines] = [0, 0];
  for (let green = pixels.length - 3; green > 0; green -= 4) {
    const value = pixels.readUInt8(green);
    run = value > 8 && value < 110 ? run + 1 : 0;
    if (run === 120) lines++;
  }
  return lines >= 10;
}

/** One run of Zed, in a fresh home and with no network, on an empty thread of the load agent. */
export class Zed {
  #lastFrameAt = NaN;

  private constructor(
    readonly program: Program,
    readonly desktop: Desktop,
    readonly promptLog: string,
  ) {
    program.child.stderr.on("data", (text: string) => {
      if (text.includes("frame duration")) this.#lastFrameAt = performance.now();
    });
  }

  /** Without `drawing`, Zed lays out every frame and Mesa fills no pixels. `earlier` is the prompt of a past session. */
  static async start(sandbox: Sandbox, desktop: Desktop, { drawing = true, earlier = "" }) {
    const HOME = `${sandbox.root}/zed-${sandbox.programs.length}`;
    const session = { sessionId: "earlier", cwd: sandbox.project, title: earlier, updatedAt: new Date() };
    const PROMPT_LOG = sandbox.write(`${HOME}/prompts`, earlier && `${JSON.stringify(session)}\n`);
    const [command, ...args] = AGENT;
    const agent_servers = { Load: { type: "custom", command, args, env: { PROMPT_LOG } } };
    const bindings = {
      [KEYS.newThread.toLowerCase()]: ["agent::NewExternalAgentThread", { agent: { custom: { name: "Load" } } }],
      [KEYS.history.toLowerCase()]: "agent::OpenHistory",
    };
    sandbox.write(`${HOME}/.config/zed/settings.json`, JSON.stringify({ ...SETTINGS, agent_servers }));
    sandbox.write(`${HOME}/.config/zed/keymap.json`, JSON.stringify([{ bindings }]));
    const env = {
      HOME,
      XKB_CONFIG_ROOT: "/usr/share/X11/xkb",
      ZED_ALLOW_EMULATED_GPU: "1",
      ZED_ALLOW_ROOT: "true",
      ZED_MEASUREMENTS: "1",
      LP_NO_RAST: String(!drawing),
    };
    const editor = `${folder("BENCH_ZED")}/lib/zed/zed-editor`;
    const program = sandbox.spawn("unshare", ["--map-current-user", "--net", editor, sandbox.project], { env });
    const zed = new Zed(program, desktop, PROMPT_LOG);
    await program.prints("frame duration");
    await zed.#rest();
    await zed.#press(KEYS.newThread);
    return zed;
  }

  get memoryMiB() {
    return memoryMiB([Number(this.program.child.pid)]);
  }

  async write(prompt: string) {
    await this.desktop.tool("xdotool", "type", prompt);
    await this.#rest();
  }

  showHistory() {
    return this.#press(KEYS.history);
  }

  /** From Enter to the last frame that Zed makes before it comes to rest. */
  async timeToRest() {
    const played = readFileSync(this.promptLog, "utf8");
    const start = await this.#enter();
    await this.#rest();
    if (readFileSync(this.promptLog, "utf8") === played) throw new Error("Zed came to rest without the agent's reply.");
    return this.#lastFrameAt - start;
  }

  /** From Enter to the reply's bar on the display. */
  async timeToBar(framebuffer: string) {
    const start = await this.#enter();
    while (!showsBar(framebuffer)) {
      if (performance.now() - start > PATIENCE_MS) throw new Error("Zed did not show the end of the reply.");
      await sleep(100);
    }
    const bar = performance.now() - start;
    await this.#rest();
    return { bar, rest: this.#lastFrameAt - start };
  }

  async #enter() {
    await this.desktop.tool("xdotool", "key", "Return");
    return performance.now();
  }

  async #press(key: string) {
    await this.desktop.tool("xdotool", "key", key);
    await this.#rest();
  }

  #rest() {
    const isIdle = async () => (await percentOfACore([Number(this.program.child.pid)], 1000)) < 10;
    return until(async () => (await isIdle()) && performance.now() - this.#lastFrameAt > 1000, Boolean, PATIENCE_MS);
  }
}
