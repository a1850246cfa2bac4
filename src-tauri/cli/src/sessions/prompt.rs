//! `run`, `send` and `resume`: the commands that give the agent something to do.

use std::path::PathBuf;

use holdfast_api::{
    AgentChoice, ApiError, ApiResult, Call, CreateSession, Delivery, ErrorCode, PageAnchor, PermissionPolicy, ReadRows,
    Remote, ResumeSession, RowId, RowQuery, SendMessage,
};
use holdfast_client::{Client, Paths, caller};

use super::Session;
use super::attach::Attach;
use super::prompt_text::{keep_prompt, message};
use crate::arguments::{assignment, milliseconds};
use crate::exit::Exit;
use crate::follow::{self, Interrupts};
use crate::{ids, print};

#[derive(clap::Args)]
pub struct Run {
    /// A known agent, such as claude or demo
    #[arg(long, value_name = "ID", conflicts_with = "agent_command")]
    agent: Option<String>,
    /// The command line of any ACP agent
    #[arg(long, value_name = "CMD")]
    agent_command: Option<String>,
    /// The folder to work in
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: PathBuf,
    /// Work in a new git worktree, on a branch of its own
    #[arg(long)]
    worktree: bool,
    /// The name of that branch
    #[arg(long, value_name = "NAME", requires = "worktree")]
    branch: Option<String>,
    /// Work in this session's folder, and start once it has settled
    #[arg(long, value_name = "ID", conflicts_with_all = ["cwd", "worktree"])]
    after: Option<String>,
    /// How to answer every request of the session
    #[arg(long)]
    permissions: Option<Permissions>,
    /// The longest wait for background work, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = milliseconds)]
    cap: Option<u64>,
    /// An option of the agent, such as model=haiku. May be repeated
    #[arg(long = "option", value_name = "ID=VALUE", value_parser = assignment)]
    options: Vec<(String, String)>,
    #[command(flatten)]
    attach: Attach,
    /// Print only the session's id, and do not wait
    #[arg(long)]
    detach: bool,
    /// The message, or - to read it from stdin
    prompt: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Permissions {
    Ask,
    Allow,
    Deny,
}

#[derive(clap::Args)]
pub struct Send {
    /// Steer the running turn instead of queueing
    #[arg(long, conflicts_with = "after_background")]
    now: bool,
    /// Keep it queued until the background work is over
    #[arg(long)]
    after_background: bool,
    #[command(flatten)]
    attach: Attach,
    /// Print only the session's id, and do not wait
    #[arg(long)]
    detach: bool,
    id: String,
    /// The message, or - to read it from stdin
    prompt: String,
}

#[derive(clap::Args)]
pub struct Resume {
    /// Go ahead although the session's provider variables are not set
    #[arg(long)]
    yes: bool,
    /// Print only the session's id, and do not wait
    #[arg(long)]
    detach: bool,
    id: String,
}

pub async fn run(run: Run, paths: Paths, json: bool) -> ApiResult<Exit> {
    let message = message(&run.prompt)?;
    let interrupts = Interrupts::catch(!run.detach)?;
    let created = async {
        let ahead = match &run.after {
            Some(id) => Some(interrupts.unless_pressed(Session::find(paths.clone(), id)).await?.detail().await?),
            None => None,
        };
        let ahead = ahead.map(|detail| detail.state.session);
        if let Some(machine) = ahead.as_ref().and_then(|ahead| ahead.machine()) {
            holdfast_client::work_on(machine.clone());
        }
        let mut client = interrupts.unless_pressed(Client::connect(&paths, &caller())).await?;
        let create = CreateSession {
            behind: ahead.as_ref().map(|ahead| ahead.id.clone()),
            worktree: run.worktree.then_some(holdfast_api::NewWorktree { branch: run.branch }),
            cwd: if let Some(ahead) = ahead { ahead.cwd } else { folder(&run.cwd)? },
            agent: (run.agent.map(|id| AgentChoice::Known { id: id.into() }))
                .or(run.agent_command.map(|command| AgentChoice::Command { command })),
            message: run.attach.to(&message, &client, None).await?,
            permissions: run.permissions.map(|permissions| match permissions {
                Permissions::Ask => PermissionPolicy::Ask,
                Permissions::Allow => PermissionPolicy::Allow,
                Permissions::Deny => PermissionPolicy::Deny,
            }),
            cap_ms: run.cap,
            options: run.options.into_iter().collect(),
        };
        let id = deliver(&mut client, &paths, create).await?.id;
        Ok(Session { id, client, paths })
    };
    let session = created.await.map_err(|error| keep_prompt(error, &run.prompt, &message))?;
    if !run.detach {
        print::note(format!("Session {}", ids::short(&session.id)));
    }
    stream(session, RowId(0), interrupts, run.detach, json).await
}

pub async fn send(send: Send, paths: Paths, json: bool) -> ApiResult<Exit> {
    let message = message(&send.prompt)?;
    let interrupts = Interrupts::catch(!send.detach)?;
    let delivery = match (send.now, send.after_background) {
        (true, _) => Delivery::Now,
        (_, true) => Delivery::AfterBackground,
        _ => Delivery::AfterTurn,
    };
    let sent = async {
        let mut session = interrupts.unless_pressed(Session::find(paths, &send.id)).await?;
        let last = last_row(&session).await?;
        let message = send.attach.to(&message, &session.client, Some(&session.id)).await?;
        let params = SendMessage { session_id: session.id.clone(), message, delivery };
        deliver(&mut session.client, &session.paths, params).await?;
        Ok((session, last))
    };
    let (session, last) = sent.await.map_err(|error| keep_prompt(error, &send.prompt, &message))?;
    if let Some(Remote { machine, cause, .. }) = session.detail().await?.state.session.out_of_reach() {
        print::note(format!("{cause} Your message is kept, and is sent when {machine} is back."));
    }
    stream(session, last, interrupts, send.detach, json).await
}

pub async fn resume(resume: Resume, paths: Paths, json: bool) -> ApiResult<Exit> {
    let session = Session::find(paths, &resume.id).await?;
    let last = last_row(&session).await?;
    let interrupts = Interrupts::catch(!resume.detach)?;
    session.call(|session_id| ResumeSession { session_id, confirmed: resume.yes }).await?;
    stream(session, last, interrupts, resume.detach, json).await
}

async fn stream(session: Session, after: RowId, interrupts: Interrupts, detach: bool, json: bool) -> ApiResult<Exit> {
    if !detach {
        return follow::reply(session, after, interrupts, json).await;
    }
    super::print_id(&session.id, json);
    Ok(Exit::Done)
}

/// A dropped connection is no refusal. The message's id makes sure that the second try does not deliver it twice.
async fn deliver<C: Call + Clone>(client: &mut Client, paths: &Paths, params: C) -> ApiResult<C::Reply> {
    match client.call(params.clone()).await {
        Err(error) if error.code == ErrorCode::Disconnected => {
            *client = Client::connect(paths, &caller()).await?;
            client.call(params).await
        }
        result => result,
    }
}

async fn last_row(session: &Session) -> ApiResult<RowId> {
    let query = RowQuery { helper: None, at: PageAnchor::End, limit: 1, open_folds: None };
    let page = session.call(|session_id| ReadRows { session_id, query }).await?;
    Ok(page.rows.last().map(|row| row.id).unwrap_or_default())
}

fn folder(cwd: &std::path::Path) -> ApiResult<String> {
    if let Some(folder) = crate::machines::remote_folder(cwd) {
        return Ok(folder);
    }
    let unusable = |cause: String| {
        ApiError::new(
            ErrorCode::FolderMissing,
            format!("The folder {} {cause}. Name another with --cwd.", cwd.display()),
        )
    };
    // A folder that is not there goes to the host as it is, which has the words for that.
    let path = dunce::canonicalize(cwd).or_else(|_| std::path::absolute(cwd));
    let path = path.map_err(|error| unusable(format!("cannot be found: {error}")))?;
    path.into_os_string().into_string().map_err(|_| unusable("has a name that is not Unicode".into()))
}
