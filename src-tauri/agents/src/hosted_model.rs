//! OpenCode never reads as signed out: with no model chosen, it sends the prompt to a hosted one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Variables;
use crate::command::expand;

pub const QUESTION: &str = "OpenCode has no model chosen, so it may send your prompt and your files to OpenCode Zen \
    (opencode.ai), its hosted provider. Set `model` in ~/.config/opencode/opencode.json, or confirm to go ahead.";

/// True unless a configuration that can be read rules it out.
pub fn may_be_used(variables: &Variables, cwd: &Path) -> bool {
    let files = config_files(variables, cwd).into_iter().filter_map(|file| std::fs::read_to_string(file).ok());
    !files
        .chain(variables.get("OPENCODE_CONFIG_CONTENT").cloned())
        .filter_map(|text| json5::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok())
        .any(|config| chooses_a_provider(&config))
}

fn chooses_a_provider(config: &Value) -> bool {
    let lists_hosted = |key: &str| config[key].as_array().map(|list| list.iter().any(|name| name == "opencode"));
    config["model"].as_str().is_some_and(|model| !model.is_empty())
        || lists_hosted("enabled_providers") == Some(false)
        || lists_hosted("disabled_providers") == Some(true)
}

fn config_files(variables: &Variables, cwd: &Path) -> Vec<PathBuf> {
    let set = |name: &str| variables.get(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let mut folders = vec![set("XDG_CONFIG_HOME").unwrap_or_else(|| expand("~/.config", variables)).join("opencode")];
    folders.extend(set("OPENCODE_CONFIG_DIR"));
    if set("OPENCODE_DISABLE_PROJECT_CONFIG").is_none() {
        for folder in cwd.ancestors() {
            folders.extend([folder.to_owned(), folder.join(".opencode")]);
            if folder.join(".git").exists() {
                break;
            }
        }
    }
    let files = folders.iter().flat_map(|folder| [folder.join("opencode.json"), folder.join("opencode.jsonc")]);
    files.chain(set("OPENCODE_CONFIG")).collect()
}
