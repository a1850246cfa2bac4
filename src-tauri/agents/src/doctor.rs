//! What agents need of the machine, as the caller's environment finds it.

use std::path::Path;
use std::time::Duration;

use holdfast_api::{Caller, Finding};

use crate::command::{expand_home, find_program};
use crate::presets::PRESETS;
use crate::{Variables, login_shell};

pub async fn check_system(caller: &Caller) -> Vec<Finding> {
    let home = home(caller);
    // Asked for the command line too, since this is how the app will start agents.
    let desktop = Caller { login_shell: true, ..caller.clone() };
    let from_shell = login_shell::environment(&desktop, &home).await;
    let variables = if caller.login_shell { &from_shell.variables } else { &caller.variables };
    let tool = async |program, need: &str| {
        version(program, variables, &home).await.ok_or_else(|| format!("Not found on the PATH. {need}"))
    };
    let (node, npm, git) = tokio::join!(
        node_for_presets(variables, &home),
        tool("npm", "It installs agents, and comes with Node.js."),
        tool("git", "Agents use it in repositories."),
    );
    let shell = from_shell.trouble.clone().map_or_else(|| Ok(login_shell::shell(caller).to_owned()), Err);
    [("Login shell", shell), ("Node.js", node), ("npm", npm), ("Git", git)]
        .into_iter()
        .map(|(name, found)| Finding { name: name.into(), ok: found.is_ok(), text: found.unwrap_or_else(|text| text) })
        .collect()
}

/// Where programs run that belong to no project.
pub fn home(caller: &Caller) -> std::path::PathBuf {
    Some(expand_home("~", caller)).filter(|home| home.is_dir()).unwrap_or_else(|| "/".into())
}

async fn node_for_presets(variables: &Variables, cwd: &Path) -> Result<String, String> {
    let newest = PRESETS.iter().map(|preset| preset.oldest_node).max_by_key(|oldest| numbers(oldest));
    let newest = newest.unwrap_or_default();
    let found = version("node", variables, cwd).await;
    let found = found.ok_or_else(|| format!("Not found on the PATH. {}", get_node(newest)))?;
    let unfit = PRESETS.iter().filter(|preset| numbers(&found) < numbers(preset.oldest_node));
    let needs: Vec<_> = unfit.map(|preset| format!("{} needs {}", preset.name, preset.oldest_node)).collect();
    match needs.len() {
        0 => Ok(found),
        all if all == PRESETS.len() => Err(format!("{found} is too old. {}", get_node(newest))),
        _ => Ok(format!("{found} ({})", needs.join(", "))),
    }
}

/// Why Node will not do, if it will not.
pub async fn require_node(oldest: &str, variables: &Variables, cwd: &Path) -> Result<(), String> {
    match version("node", variables, cwd).await {
        None => Err(format!("Node.js is not on the PATH. {}", get_node(oldest))),
        Some(found) if numbers(&found) < numbers(oldest) => {
            Err(format!("Node.js {found} is too old. {}", get_node(oldest)))
        }
        Some(_) => Ok(()),
    }
}

fn get_node(oldest: &str) -> String {
    format!("Install Node.js {oldest} or later from nodejs.org.")
}

/// The numbers of a version, which compare as versions do.
pub fn numbers(version: &str) -> Vec<u32> {
    version.split('.').map_while(|number| number.parse().ok()).collect()
}

async fn version(program: &str, variables: &Variables, cwd: &Path) -> Option<String> {
    let mut command = holdfast_system::command(find_program(program, variables, cwd)?, variables, cwd);
    let output = command.arg("--version").kill_on_drop(true).output();
    let output = tokio::time::timeout(Duration::from_secs(20), output).await.ok()?.ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let mut words = text.split_whitespace().map(|word| word.trim_start_matches('v'));
    words.find(|word| !numbers(word).is_empty()).map(String::from)
}
