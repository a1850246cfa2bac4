import { fileURLToPath } from "node:url";

export const AGENT_PACKAGES = fileURLToPath(new URL("../agents/node_modules", import.meta.url));

export const commandLine = (...words: string[]) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");

const node = (script: string, ...args: string[]) =>
  commandLine(process.execPath, `${AGENT_PACKAGES}/${script}`, ...args);

export type Agent = { title: string; id: string; command: string; protocol?: "v1" | "v2" };

const claude = { id: "claude", command: node("@agentclientprotocol/claude-agent-acp/dist/index.js") };
const codex = {
  id: "codex",
  command: commandLine(
    process.execPath,
    "--import",
    new URL("../agents/without-zstd.mjs", import.meta.url).href,
    `${AGENT_PACKAGES}/@agentclientprotocol/codex-acp/dist/index.js`,
  ),
};

/** The pinned real agents, in each protocol version that they offer. */
export const agents = {
  claude: { title: "Claude v2", ...claude },
  claudeV1: { title: "Claude v1", ...claude, protocol: "v1" },
  claudeOld: { title: "Claude 0.49", id: "claude", command: node("claude-agent-acp-0.49/dist/index.js") },
  codex: { title: "Codex v2", ...codex },
  codexV1: { title: "Codex v1", ...codex, protocol: "v1" },
  opencode: { title: "OpenCode", id: "opencode", command: commandLine(`${AGENT_PACKAGES}/.bin/opencode`, "acp") },
  gemini: { title: "Gemini", id: "gemini", command: node("@google/gemini-cli/bundle/gemini.js", "--acp") },
} satisfies Record<string, Agent>;

/** Points every agent at the scripted model, and turns off all that would reach for the network. */
export function agentVariables(modelUrl: string) {
  const opencode = {
    enabled_providers: ["scripted"],
    model: "scripted/small",
    permission: { bash: "ask" },
    provider: {
      scripted: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${modelUrl}/v1`, apiKey: "not-a-real-key" },
        models: { small: { limit: { context: 200_000, output: 8000 } }, large: {} },
      },
    },
  };
  const opencodeOff = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"];
  return {
    HTTP_PROXY: modelUrl,
    HTTPS_PROXY: modelUrl,
    NO_PROXY: "127.0.0.1,localhost",
    NO_BROWSER: "1",
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "not-a-real-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    SCRIPTED_API_KEY: "not-a-real-key",
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    GEMINI_API_KEY: "not-a-real-key",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    OPENCODE_PURE: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify(opencode),
    ...Object.fromEntries(opencodeOff.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    npm_config_offline: "true",
  };
}

/** The same for what agents read from the home folder. */
export function agentConfigs(modelUrl: string) {
  return {
    // Claude's auto mode needs a check that only Anthropic's own servers make.
    claude: { permissions: { defaultMode: "default" } },
    codex: {
      model: "scripted",
      model_provider: "scripted",
      check_for_update_on_startup: false,
      // Otherwise a turn begins without the tools of an MCP server that is slow to start.
      mcp_optional_startup_grace_ms: 60_000,
      analytics: { enabled: false },
      feedback: { enabled: false },
      features: { plugins: false, remote_plugin: false, apps: false },
      model_providers: {
        scripted: { name: "Scripted", base_url: `${modelUrl}/v1`, wire_api: "responses", env_key: "SCRIPTED_API_KEY" },
      },
    },
    gemini: {
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { name: "gemini-2.5-flash" },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    },
  };
}
