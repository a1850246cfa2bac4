//! The agents that Holdfast is tested with, at the versions that it is tested with.

use holdfast_acp::Protocol;

pub struct Preset {
    pub id: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub protocol: Protocol,
    /// The `mode` in which it asks before it acts.
    pub asking_mode: Option<&'static str>,
    /// How the names of its provider variables begin. Empty for an agent that takes any provider's.
    pub provider_prefixes: &'static [&'static str],
}

pub const OPENCODE: &str = "opencode";
pub const DEMO: &str = "demo";

pub const PRESETS: &[Preset] = &[
    Preset {
        id: "claude",
        name: "Claude",
        description: "Anthropic's agent. It carries on by itself when background work ends.",
        protocol: Protocol::V2,
        asking_mode: Some("default"),
        provider_prefixes: &["ANTHROPIC_", "CLAUDE_"],
    },
    Preset {
        id: "codex",
        name: "Codex",
        description: "OpenAI's agent. It reports its background work.",
        protocol: Protocol::V2,
        asking_mode: Some("read-only"),
        provider_prefixes: &["OPENAI_", "CODEX_", "AZURE_"],
    },
    Preset {
        id: "gemini",
        name: "Gemini",
        description: "Google's agent, Gemini CLI.",
        protocol: Protocol::V1,
        asking_mode: Some("default"),
        provider_prefixes: &["GEMINI_", "GOOGLE_"],
    },
    Preset {
        id: OPENCODE,
        name: "OpenCode",
        description: "An open-source agent for many providers and local models.",
        protocol: Protocol::V1,
        asking_mode: None,
        provider_prefixes: &[],
    },
];

pub fn preset(id: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|preset| preset.id == id)
}
