//! The environment variables that decide where a conversation is sent.

use crate::Variables;

const ENDINGS: &[&str] = &["_API_KEY", "_AUTH_TOKEN", "_OAUTH_TOKEN", "_BASE_URL", "_API_BASE", "_ENDPOINT"];

const PROVIDERS: &[&str] = &[
    "ANTHROPIC_",
    "AZURE_",
    "CEREBRAS_",
    "CLAUDE_",
    "CODEX_",
    "DASHSCOPE_",
    "DEEPSEEK_",
    "FIREWORKS_",
    "GEMINI_",
    "GOOGLE_",
    "GROQ_",
    "MISTRAL_",
    "MOONSHOT_",
    "OLLAMA_",
    "OPENAI_",
    "OPENCODE_",
    "OPENROUTER_",
    "TOGETHER_",
    "XAI_",
];

const SWITCHES: &[&str] = &[
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CLOUD_PROJECT",
    "GOOGLE_GENAI_USE_VERTEXAI",
    "OLLAMA_HOST",
    "OPENCODE_CONFIG",
    "OPENCODE_CONFIG_CONTENT",
    "OPENCODE_CONFIG_DIR",
];

/// The names of those that are set. No prefixes means any provider's.
pub fn names(variables: &Variables, prefixes: &[&str]) -> Vec<String> {
    let prefixes = if prefixes.is_empty() { PROVIDERS } else { prefixes };
    let decides = |name: &str| SWITCHES.contains(&name) || ENDINGS.iter().any(|ending| name.ends_with(ending));
    variables
        .iter()
        .filter(|(name, value)| !value.is_empty() && prefixes.iter().any(|prefix| name.starts_with(prefix)))
        .filter(|(name, _)| decides(name))
        .map(|(name, _)| name.clone())
        .collect()
}

/// The question to ask if variables that the session has used are gone.
pub fn question(agent: &str, earlier: &[String], now: &[String]) -> Option<String> {
    let missing: Vec<_> = earlier.iter().filter(|name| !now.contains(name)).map(String::as_str).collect();
    let (verb, them) = if missing.len() == 1 { ("is", "it") } else { ("are", "them") };
    (!missing.is_empty()).then(|| {
        format!(
            "This session ran with {}, which {verb} not set now, so {agent} may send its history to another provider \
             or account. Set {them} and try again, or confirm to go ahead.",
            missing.join(", ")
        )
    })
}
