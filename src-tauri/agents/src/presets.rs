//! The agents that Holdfast is tested with, at the versions that it is tested with.

use holdfast_acp::Protocol;

pub struct Preset {
    pub id: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    /// On npm.
    pub package: &'static str,
    pub version: &'static str,
    pub args: &'static [&'static str],
    /// As measured: Claude's package asks for more than it needs, and Codex's does not ask.
    pub oldest_node: &'static str,
    pub protocol: Protocol,
    /// The `mode` in which it asks before it acts.
    pub asking_mode: Option<&'static str>,
    /// How the names of its provider variables begin. Empty for an agent that takes any provider's.
    pub provider_prefixes: &'static [&'static str],
    /// The variable in which it takes an API key.
    pub key_variable: Option<&'static str>,
}

pub const CODEX: &str = "codex";
pub const OPENCODE: &str = "opencode";
pub const DEMO: &str = "demo";

pub const PRESETS: &[Preset] = &[
    Preset {
        id: "claude",
        name: "Claude",
        description: "Anthropic's agent. It carries on by itself when background work ends.",
        package: "@agentclientprotocol/claude-agent-acp",
        version: "0.117.1",
        oldest_node: "20",
        args: &[],
        protocol: Protocol::V2,
        asking_mode: Some("default"),
        provider_prefixes: &["ANTHROPIC_", "CLAUDE_"],
        key_variable: Some("ANTHROPIC_API_KEY"),
    },
    Preset {
        id: CODEX,
        name: "Codex",
        description: "OpenAI's agent. It reports its background work.",
        package: "@agentclientprotocol/codex-acp",
        version: "2.14.1",
        oldest_node: "22.15",
        args: &[],
        protocol: Protocol::V2,
        asking_mode: Some("read-only"),
        provider_prefixes: &["OPENAI_", "CODEX_", "AZURE_"],
        key_variable: Some("CODEX_API_KEY"),
    },
    Preset {
        id: "gemini",
        name: "Gemini",
        description: "Google's agent, Gemini CLI.",
        package: "@google/gemini-cli",
        version: "0.72.0",
        oldest_node: "20",
        args: &["--acp"],
        protocol: Protocol::V1,
        asking_mode: Some("default"),
        provider_prefixes: &["GEMINI_", "GOOGLE_"],
        key_variable: Some("GEMINI_API_KEY"),
    },
    Preset {
        id: OPENCODE,
        name: "OpenCode",
        description: "An open-source agent for many providers and local models.",
        package: "opencode-ai",
        version: "1.19.5",
        oldest_node: "20",
        args: &["acp"],
        protocol: Protocol::V1,
        asking_mode: None,
        provider_prefixes: &[],
        key_variable: None,
    },
];

pub fn preset(id: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|preset| preset.id == id)
}
