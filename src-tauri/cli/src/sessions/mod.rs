//! The commands that act on sessions.

mod answer;
mod attach;
mod export;
mod list;
mod options;
mod output;
mod prompt;
mod prompt_text;
mod queue;
mod search;
mod show;
mod stop;

use holdfast_api::{
    ApiResult, Call, DeleteSession, ExtendHold, FindSession, ForkSession, GetSession, KeepTaskRunning, SessionDetail,
    SessionId, Task, UpdateSession,
};
use holdfast_client::{Client, Paths, caller};

use crate::arguments::milliseconds;
use crate::exit::Exit;
use crate::{follow, ids, print};

pub use export::print_document;
pub use show::span_from_now;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a session and stream it until it settles, background work included
    Run(prompt::Run),
    /// Send, steer or queue a message
    Send(prompt::Send),
    /// Stop the reply, the wait, one task or everything
    Stop(stop::Stop),
    /// List the sessions, most recently active first
    List(list::List),
    /// Print a session and its transcript
    Show(show::Show),
    /// Stream a session's latest turn until it settles
    Watch { id: String },
    /// Print a task's output
    Output(output::Output),
    /// Answer a permission request or a form
    Answer(answer::Answer),
    /// Carry on after work was cut short
    Resume(prompt::Resume),
    /// Give a hold more time before its cap
    Extend {
        id: String,
        #[arg(value_parser = milliseconds, default_value = "1h")]
        by: u64,
    },
    /// Let a task, such as a dev server, run on without holding the session
    Keep {
        id: String,
        task: String,
        /// Wait for the task again
        #[arg(long)]
        off: bool,
    },
    /// List or change the messages that wait to be sent
    Queue(queue::Queue),
    /// List the agent's options, such as the model, or set one
    Option(options::Options),
    /// Give a session a new title
    Rename { id: String, title: String },
    /// Keep a session at the top of the window's list
    Pin {
        id: String,
        /// Unpin it
        #[arg(long)]
        off: bool,
    },
    /// Take a session out of the list, and keep it
    Archive {
        id: String,
        /// Bring it back
        #[arg(long)]
        off: bool,
    },
    /// Start a new session from a copy of this one, and print its id
    Fork { id: String },
    /// Search what was said and done in all sessions, newest first
    Search(search::Search),
    /// Print or save a session as Markdown, or with --json as JSON
    Export(export::Export),
    /// Stop a session's work and delete it
    Delete { id: String },
}

/// One session on a connected host.
#[derive(Clone)]
pub struct Session {
    pub id: SessionId,
    pub client: Client,
    pub paths: Paths,
}

impl Session {
    pub async fn find(paths: Paths, prefix: &str) -> ApiResult<Self> {
        let client = Client::connect(&paths, &caller()).await?;
        let id = client.call(FindSession { prefix: prefix.into() }).await?;
        Ok(Self { id, client, paths })
    }

    pub async fn reconnect(&mut self) -> ApiResult<()> {
        if !self.client.is_connected() {
            self.client = Client::connect(&self.paths, &caller()).await?;
        }
        Ok(())
    }

    pub async fn call<C: Call>(&self, params: impl FnOnce(SessionId) -> C) -> ApiResult<C::Reply> {
        self.client.call(params(self.id.clone())).await
    }

    pub async fn detail(&self) -> ApiResult<SessionDetail> {
        self.call(|session_id| GetSession { session_id }).await
    }

    async fn task(&self, wanted: &str) -> ApiResult<Task> {
        ids::find("task", wanted, &self.detail().await?.tasks, |task| &task.id.0).cloned()
    }
}

pub async fn run(command: Command, paths: Paths, json: bool) -> ApiResult<Exit> {
    match command {
        Command::Run(run) => return prompt::run(run, paths, json).await,
        Command::Send(send) => return prompt::send(send, paths, json).await,
        Command::Resume(resume) => return prompt::resume(resume, paths, json).await,
        Command::Watch { id } => return follow::watch(Session::find(paths, &id).await?, json).await,
        Command::Stop(stop) => stop::run(stop, paths).await?,
        Command::List(list) => list::run(list, paths, json).await?,
        Command::Show(show) => show::run(show, paths, json).await?,
        Command::Output(output) => output::run(output, paths, json).await?,
        Command::Answer(answer) => answer::run(answer, paths).await?,
        Command::Queue(queue) => queue::run(queue, paths, json).await?,
        Command::Option(options) => options::run(options, paths, json).await?,
        Command::Search(search) => search::run(search, paths, json).await?,
        Command::Export(export) => export::run(export, paths, json).await?,
        Command::Extend { id, by } => {
            let session = Session::find(paths, &id).await?;
            session.call(|session_id| ExtendHold { session_id, by_ms: by }).await?;
            session.detail().await?.state.hold.cap.iter().map(show::cap).for_each(print::note);
        }
        Command::Keep { id, task, off } => {
            let session = Session::find(paths, &id).await?;
            let task_id = session.task(&task).await?.id;
            session.call(|session_id| KeepTaskRunning { session_id, task_id, keep: !off }).await?;
        }
        Command::Rename { id, title } => update(paths, &id, |update| update.title = Some(title)).await?,
        Command::Pin { id, off } => update(paths, &id, |update| update.pinned = Some(!off)).await?,
        Command::Archive { id, off } => update(paths, &id, |update| update.archived = Some(!off)).await?,
        Command::Fork { id } => {
            let session = Session::find(paths, &id).await?;
            print_id(&session.call(|session_id| ForkSession { session_id, before_turn: None }).await?.id, json);
        }
        Command::Delete { id } => {
            Session::find(paths, &id).await?.call(|session_id| DeleteSession { session_id }).await?
        }
    }
    Ok(Exit::Done)
}

async fn update(paths: Paths, id: &str, change: impl FnOnce(&mut UpdateSession)) -> ApiResult<()> {
    let session = Session::find(paths, id).await?;
    let mut update = UpdateSession { session_id: session.id, title: None, pinned: None, archived: None, cap_ms: None };
    change(&mut update);
    session.client.call(update).await
}

fn print_id(id: &SessionId, json: bool) {
    match json {
        true => print::json(&serde_json::json!({ "id": id })),
        false => print::out(&id.0),
    }
}
