//! The commands that run at a hook: the user's own, and those of a repository once they are trusted.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use holdfast_agents::{Process, ProjectHooks};
use holdfast_api::*;
use holdfast_git::Repository;

use super::{Notice, Workplace};
use crate::folders;
use crate::host::Host;
use crate::store::changes::Fact;

const OUTPUT_BYTES: u64 = 4000;

/// The variables that tell a command about its session.
pub type Facts = Vec<(&'static str, String)>;

impl Host {
    async fn commands_in(&self, repository: &Repository) -> ApiResult<Vec<ProjectCommand>> {
        let ProjectHooks { on_complete, worktree_setup } = ProjectHooks::load(&repository.root)?;
        let mut commands = Vec::new();
        for (hook, command) in [(Hook::OnComplete, on_complete), (Hook::WorktreeSetup, worktree_setup)] {
            if let Some(command) = command {
                let trusted = self.store.trusts(&repository.common.to_string_lossy(), hook, &command).await?;
                commands.push(ProjectCommand { hook, command, trusted });
            }
        }
        Ok(commands)
    }

    pub async fn project_commands(&self, folder: &str, caller: &Arc<Caller>) -> ApiResult<Vec<ProjectCommand>> {
        self.commands_in(&self.repository(Some(caller), &folders::resolve(folder, caller)?).await?).await
    }

    /// The words that are trusted are those that the user was shown, whatever the file says by now.
    pub async fn trust(&self, folder: &str, command: ProjectCommand, caller: &Arc<Caller>) -> ApiResult<()> {
        let folder = folders::resolve(folder, caller)?;
        let repository = self.repository(Some(caller), &folder).await?.common.to_string_lossy().into();
        self.store.record(&SessionId::default(), Fact::Trust { repository, command }).await
    }
}

impl Workplace {
    pub(super) async fn project_command(&self, hook: Hook) -> ApiResult<Option<ProjectCommand>> {
        if !self.root().is_ok_and(|root| root.join(ProjectHooks::FILE).exists()) {
            return Ok(None);
        }
        Ok(self.host.commands_in(&self.repository().await?).await?.into_iter().find(|command| command.hook == hook))
    }

    /// Once for each command, so that one that the user will never trust does not nag.
    pub(super) async fn ask_for_trust(
        &self,
        ProjectCommand { hook, command, .. }: ProjectCommand,
    ) -> ApiResult<Option<Notice>> {
        let (name, file) = (word(hook), ProjectHooks::FILE);
        let text = format!(
            "The {name} command in this repository's {file} was not run. Trust it in the Changes panel, or with `holdfast trust`."
        );
        Ok(self.is_news(format!("untrusted {name} {command}")).await?.then_some((Level::Warning, text, Some(command))))
    }

    /// Gives the notice of how it went. One that succeeds in silence needs none.
    pub(super) async fn run_command(&self, hook: Hook, line: &str, limit: Duration, facts: &Facts) -> Option<Notice> {
        let name = format!("The {} command", word(hook));
        let (failure, output) = match self.run_line(line, limit, facts).await {
            Ok(ran) => ran,
            Err(error) => (Some(format!("could not be run: {error}")), String::new()),
        };
        let output = Some(output).filter(|output| !output.is_empty());
        match failure {
            Some(failure) => Some((Level::Warning, format!("{name} {failure}."), output)),
            None => output.map(|output| (Level::Info, format!("{name} finished."), Some(output))),
        }
    }

    async fn run_line(&self, line: &str, limit: Duration, facts: &Facts) -> std::io::Result<(Option<String>, String)> {
        let SessionSummary { id, title, cwd, agent, .. } = &self.session;
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
        let mut variables = self.host.variables(self.caller.as_ref(), cwd).await;
        if self.caller.is_none() {
            // The environment of whoever started the turn died with the last host.
            let user = Caller { variables: (*variables).clone(), login_shell: true, ..Caller::default() };
            variables = self.host.variables(Some(&Arc::new(user)), cwd).await;
        }
        let mut command = holdfast_system::command(shell, &variables, Path::new(cwd));
        command.args([flag, line]).envs(facts.iter().cloned()).env("HOLDFAST_TITLE", title.replace('\0', ""));
        command.envs([("HOLDFAST_SESSION", &id.0), ("HOLDFAST_CWD", cwd), ("HOLDFAST_AGENT", &agent.0)]);
        // A file and not a pipe, so that something that the command leaves running neither blocks nor is waited for.
        let mut log = tempfile::tempfile()?;
        command.stdout(log.try_clone()?).stderr(log.try_clone()?);
        let mut process = Process::spawn(command)?;
        let failure = match tokio::time::timeout(limit, process.wait()).await {
            Err(_) => Some(format!("was ended at its time limit of {}", humantime::format_duration(limit))),
            Ok(status) => match status?.code() {
                Some(0) => None,
                Some(code) => Some(format!("failed with exit {code}")),
                None => Some("was ended by a signal".into()),
            },
        };
        drop(process);
        let mut tail = Vec::new();
        log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_BYTES)))?;
        log.take(OUTPUT_BYTES).read_to_end(&mut tail)?;
        Ok((failure, strip_ansi_escapes::strip_str(String::from_utf8_lossy(&tail)).trim().into()))
    }
}
