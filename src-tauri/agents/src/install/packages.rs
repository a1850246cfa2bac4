//! An agent that comes from npm or PyPI, installed by the user's own `npm` or `uv` with their configuration.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use holdfast_api::ApiResult;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::{Site, failed};
use crate::command::find_program;
use crate::process::Process;
use crate::{doctor, files};

const LINES_KEPT: usize = 15;

/// Gives the program's path within the site. A known `oldest_node` wins over what the package asks for.
pub async fn from_npm(site: &Site<'_>, package: &str, oldest_node: Option<&str>) -> ApiResult<PathBuf> {
    doctor::require_node(oldest_node.unwrap_or("12"), site.variables, site.folder).await.map_err(failed)?;
    let mut npm = tool(site, "npm", "It comes with Node.js.")?;
    files::replace(&site.folder.join("package.json"), br#"{"private": true}"#)?;
    npm.args(["install", "--global=false", "--save", "--save-exact", "--include=optional", "--engine-strict=false"]);
    npm.args(["--no-audit", "--no-fund", "--no-update-notifier", "--color=false", "--loglevel=http", "--prefix"]);
    npm.arg(site.folder).args(["--", package]);
    (site.progress)("Downloading".into(), None);
    let mut downloads = 0;
    run(npm, "npm", |line| {
        let is_progress = line.starts_with("npm http");
        if is_progress && line.contains(".tgz") {
            downloads += 1;
            (site.progress)(format!("Downloading (package {downloads})"), None);
        }
        is_progress
    })
    .await?;

    let installed = manifest(site.folder)?;
    let name = installed["dependencies"].as_object().and_then(|dependencies| dependencies.keys().next());
    let name = name.ok_or_else(|| failed("npm installed nothing."))?;
    let own = manifest(&site.folder.join("node_modules").join(name))?;
    if let Some(asked) = own["engines"]["node"].as_str().and_then(oldest_in).filter(|_| oldest_node.is_none()) {
        doctor::require_node(asked, site.variables, site.folder).await.map_err(failed)?;
    }
    let unscoped = name.rsplit('/').next().unwrap_or(name);
    let programs = own["bin"].as_object().map_or_else(|| vec![unscoped.into()], |bin| bin.keys().cloned().collect());
    let program = main_program(programs, unscoped)? + if cfg!(windows) { ".cmd" } else { "" };
    Ok(["node_modules", ".bin", &program].iter().collect())
}

pub async fn from_pypi(site: &Site<'_>, package: &str) -> ApiResult<PathBuf> {
    let mut uv = tool(site, "uv", "Get it from docs.astral.sh/uv.")?;
    let bin = site.folder.join("bin");
    uv.args(["tool", "install", "--color=never", "--no-progress", "--", package]);
    uv.env("UV_TOOL_DIR", site.folder.join("tools")).env("UV_TOOL_BIN_DIR", &bin);
    (site.progress)("Downloading".into(), None);
    run(uv, "uv", |_| false).await?;

    let programs = bin.read_dir().map_err(|error| files::failure("read", &bin, error))?;
    let programs = programs.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let name = package.split(|letter| "@=<>~![ ".contains(letter)).next().unwrap_or(package);
    Ok(Path::new("bin").join(main_program(programs, name)?))
}

/// The lowest version that a range such as `^20.19 || >=22` allows.
fn oldest_in(range: &str) -> Option<&str> {
    let starts =
        range.split("||").filter_map(|part| part.trim_start_matches(['>', '=', '^', '~', 'v', ' ']).split(' ').next());
    starts.min_by_key(|start| doctor::numbers(start))
}

fn main_program(mut programs: Vec<String>, package: &str) -> ApiResult<String> {
    if programs.len() > 1 {
        programs.retain(|program| program.trim_end_matches(".exe") == package);
    }
    programs.pop().ok_or_else(|| failed(format!("The package has no program named {package}.")))
}

fn manifest(folder: &Path) -> ApiResult<Value> {
    let path = folder.join("package.json");
    serde_json::from_slice(&files::read(&path)?.unwrap_or_default())
        .map_err(|error| files::failure("read", &path, error))
}

fn tool(site: &Site, name: &str, next_step: &str) -> ApiResult<Command> {
    let program = find_program(name, site.variables, site.folder);
    let program = program.ok_or_else(|| failed(format!("It needs {name}, which is not on the PATH. {next_step}")))?;
    Ok(holdfast_system::command(program, site.variables, site.folder))
}

/// The last lines of stderr that `is_progress` does not claim explain a failure.
async fn run(mut command: Command, name: &str, mut is_progress: impl FnMut(&str) -> bool) -> ApiResult<()> {
    let broken = |error| failed(format!("{name} could not be run: {error}."));
    command.stdout(std::process::Stdio::null());
    let mut process = Process::spawn(command).map_err(broken)?;
    let mut last = VecDeque::new();
    if let Some(stderr) = process.child.stderr().take() {
        let mut lines = BufReader::new(stderr).split(b'\n');
        while let Some(line) = lines.next_segment().await.map_err(broken)? {
            let line = String::from_utf8_lossy(&line).into_owned();
            if !is_progress(&line) {
                last.drain(..last.len().saturating_sub(LINES_KEPT - 1));
                last.push_back(line);
            }
        }
    }
    if process.wait().await.map_err(broken)?.success() {
        return Ok(());
    }
    Err(failed(format!("{name} failed, for the reason below.")).with_detail(Vec::from(last).join("\n")))
}
