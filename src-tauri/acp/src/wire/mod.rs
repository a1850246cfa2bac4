//! A running agent and the JSON-RPC link to it.

mod frame_log;
mod frames;
mod pipes;
mod reader;
mod rpc;

use std::process::Stdio;
use std::time::Duration;

use holdfast_api::{ApiError, ApiResult, ErrorCode};
use serde_json::Value;
use tokio::process::Child;
use tokio::time::timeout;

use crate::Launch;
use crate::process::{MARK, Tree};
pub use frames::UNREADABLE;
use pipes::Stderr;
use reader::LAST_WORDS;
use rpc::Rpc;
pub use rpc::{Incoming, Purpose, RpcError};

/// How long an agent gets to exit after its stdin is closed.
const EXIT_PATIENCE: Duration = Duration::from_secs(3);

pub struct Wire {
    name: String,
    child: Child,
    stderr: Stderr,
    rpc: Rpc,
    pub tree: Tree,
}

impl Wire {
    pub async fn spawn(launch: &Launch) -> ApiResult<Self> {
        let Launch { name, program, cwd, .. } = launch;
        if !cwd.is_dir() {
            let message =
                format!("The folder {} does not exist. Restore it, or start a session in another.", cwd.display());
            return Err(ApiError::new(ErrorCode::FolderMissing, message));
        }
        let path = which::which_in(program, launch.environment.get("PATH"), cwd).map_err(|_| {
            let message = format!("The program “{program}” was not found, or is not executable. Install it, or correct the agent's command.");
            ApiError::new(ErrorCode::AgentMissing, message)
        })?;
        let mut tree = Tree::create(&launch.process_records)?;
        let mut command = holdfast_system::command(path, &launch.environment, cwd);
        command.args(&launch.args).env(MARK, tree.mark()).stdin(Stdio::piped()).kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn().map_err(|error| {
            tree.discard();
            ApiError::new(
                ErrorCode::AgentMissing,
                format!("{name} could not be started: {error}. Check the agent's command."),
            )
        })?;
        tree.adopt(child.id());
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(ApiError::new(ErrorCode::Internal, "The agent was started without its pipes."));
        };
        let stderr = Stderr::follow(stderr);
        let log = frame_log::FrameLog::open(launch);
        let rpc = Rpc::start(stdin, stdout, stderr.clone(), log);
        Ok(Self { name: name.clone(), child, stderr, rpc, tree })
    }

    pub fn request(&self, purpose: Purpose, method: &str, params: Value) {
        self.rpc.request(purpose, method, params);
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.rpc.notify(method, params);
    }

    /// `None` once the agent has gone. Safe to cancel.
    pub async fn receive(&mut self) -> Option<Incoming> {
        let incoming = tokio::select! {
            biased;
            incoming = self.rpc.incoming.recv() => incoming,
            _ = self.child.wait() => {
                self.rpc.exited.cancel();
                self.rpc.incoming.recv().await
            }
        };
        self.unless_end(incoming?)
    }

    /// What has already arrived. The end of the stream is left for [`Self::receive`].
    pub fn try_receive(&mut self) -> Option<Incoming> {
        let incoming = self.rpc.incoming.try_recv().ok()?;
        self.unless_end(incoming)
    }

    fn unless_end(&mut self, incoming: Incoming) -> Option<Incoming> {
        if matches!(incoming, Incoming::End) {
            self.rpc.incoming.close();
            return None;
        }
        Some(incoming)
    }

    pub fn problem(&self, code: ErrorCode, message: String) -> ApiError {
        ApiError::new(code, message).with_detail(self.stderr.tail())
    }

    pub fn engine_problem(&self) -> ApiError {
        self.problem(ErrorCode::AgentExited, format!("The program behind {} ended unexpectedly.", self.name))
    }

    /// Says how the agent went, `when` being such as "before it was ready".
    pub async fn exit_problem(&mut self, when: &str, next_step: &str) -> ApiError {
        let how = match timeout(Duration::from_millis(500), self.child.wait()).await {
            Ok(Ok(status)) => match status.code() {
                Some(code) => format!("exited with status {code}"),
                None => format!("was ended by {status}").replacen("signal:", "signal", 1),
            },
            _ => "closed its connection".into(),
        };
        self.stderr.finished(LAST_WORDS).await;
        self.problem(ErrorCode::AgentExited, format!("{} {how} {when}.{next_step}", self.name))
    }

    /// Closes stdin, waits for the agent if `patient`, and then ends every process that it started.
    pub async fn close(mut self, patient: bool) {
        if matches!(self.child.try_wait(), Ok(None)) {
            // The last chance to tell a daemon from a shell that the agent's exit will orphan.
            self.tree.survey().await;
        }
        self.rpc.finish().await;
        if patient && timeout(EXIT_PATIENCE, self.child.wait()).await.is_err() {
            tracing::info!("{} did not exit when its stdin closed", self.name);
        }
        self.tree.end().await;
        if let Err(error) = self.child.kill().await {
            tracing::debug!("{} had gone already: {error}", self.name);
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::Protocol;

    async fn exited_after(script: &str, folder: &std::path::Path) -> Wire {
        let launch = Launch {
            name: "Agent".into(),
            program: "sh".into(),
            args: vec!["-c".into(), script.into()],
            cwd: folder.into(),
            environment: [("PATH".into(), "/usr/bin:/bin".into())].into(),
            protocol: Protocol::V1,
            mcp_servers: Vec::new(),
            auth_method: None,
            sign_in_hint: String::new(),
            frame_log: None,
            process_records: folder.into(),
        };
        let mut wire = Wire::spawn(&launch).await.unwrap();
        wire.child.wait().await.unwrap();
        wire
    }

    #[tokio::test]
    async fn all_that_an_agent_wrote_before_it_exited_reaches_a_session_that_is_behind() {
        let folder = tempfile::tempdir().unwrap();
        let mut wire = exited_after(r#"yes '{"method":"m"}' | head -n 3000"#, folder.path()).await;
        let (mut heard, mut marks) = (0, Vec::new());
        loop {
            match timeout(3 * LAST_WORDS, wire.receive()).await {
                Ok(Some(mark @ Incoming::Mark(_))) => marks.push(mark),
                Ok(Some(_)) => heard += 1,
                Ok(None) => break,
                Err(_) => marks.clear(),
            }
        }
        assert_eq!(heard, 3000);
    }

    #[tokio::test]
    async fn an_agent_has_gone_although_its_child_keeps_the_pipes_and_reads_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let script = r#"exec 3<&0; sleep 600 <&3 & echo '{"method":"m"}'"#;
        let mut wire = exited_after(script, folder.path()).await;
        wire.notify("large", serde_json::json!({"text": "x".repeat(1 << 20)}));
        assert!(matches!(wire.receive().await, Some(Incoming::Notification { .. })));
        assert!(wire.receive().await.is_none());
        wire.close(false).await;
    }
}
