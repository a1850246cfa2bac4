//! `holdfast agents login`.

use std::io::{self, IsTerminal};

use clap::Args;
use holdfast_api::*;
use holdfast_client::{Client, caller};
use tokio::sync::mpsc;

use super::Afterwards;
use crate::exit::Exit;
use crate::{ids, print};

#[derive(Args)]
pub struct Login {
    id: String,
    /// The method to use, without asking. A key is read from stdin
    #[arg(long)]
    method: Option<String>,
    #[command(flatten)]
    afterwards: Afterwards,
}

impl Login {
    pub async fn run(self, client: &Client) -> ApiResult<Exit> {
        let id = AgentId(self.id);
        let methods = client.call(CheckAgent { id: id.clone() }).await?.methods;
        let method = choose(&methods, self.method)?;
        let mut relayed = false;
        let key = match &method.kind {
            // The program is that machine's, and so is the account.
            SignInKind::Terminal { .. } if caller().machine.is_some() => {
                relayed = true;
                None
            }
            SignInKind::Terminal { program, args, env } => {
                run_here(std::process::Command::new(program).args(args).envs(env))?;
                // A stored key would win over the account that was just chosen.
                client.call(ForgetAgentKey { id }).await?;
                print::note("Signed in.");
                return self.afterwards.run(client).await;
            }
            SignInKind::Key { .. } => {
                method.description.iter().for_each(print::note);
                Some(read_key(&method.name).map_err(unreadable)?)
            }
            SignInKind::Agent => {
                print::note("Waiting for the agent. If it opens your browser, finish signing in there.");
                None
            }
        };
        let done = if key.is_some() { "The key is in the system keychain." } else { "Signed in." };
        let sign_in = client.call(SignInAgent { id: id.clone(), method: method.id.clone(), key });
        let ended = tokio::select! {
        ended = super::cancellable(client, &id, sign_in) => ended?,
        Err(error) = relay_terminal(client, &id), if relayed => return Err(error),
        };
        if ended.is_none() {
            return Ok(Exit::Interrupted);
        }
        print::note(done);
        self.afterwards.run(client).await
    }
}

fn choose(methods: &[SignInMethod], wanted: Option<String>) -> ApiResult<&SignInMethod> {
    let invalid = |message: String| ApiError::new(ErrorCode::Invalid, message);
    match (methods, wanted) {
        ([], _) => Err(invalid("This agent offers no way to sign in from here. Use its own command.".into())),
        (_, Some(wanted)) => ids::find("method", &wanted, methods, |method| &method.id),
        ([only], None) => Ok(only),
        _ if !io::stdin().is_terminal() => {
            let ids: Vec<_> = methods.iter().map(|method| method.id.as_str()).collect();
            Err(invalid(format!("Choose how to sign in with --method: {}.", ids.join(", "))))
        }
        _ => {
            for (method, number) in methods.iter().zip(1..) {
                let about = method.description.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
                print::note(format!("{number}. {}", print::one_line(format!("{}{about}", method.name))));
            }
            print::note_part("Sign in with: ");
            let number = read_line().map_err(unreadable)?.trim().parse::<usize>().ok();
            let chosen = number.and_then(|number| methods.get(number.checked_sub(1)?));
            chosen.ok_or_else(|| invalid(format!("Answer with a number from 1 to {}.", methods.len())))
        }
    }
}

/// Prints the new lines of a sign-in that runs on the host's terminal, and passes on the lines that are typed.
async fn relay_terminal(client: &Client, id: &AgentId) -> ApiResult<()> {
    let mut subscription = client.subscribe(Topic::Agents)?;
    let (sender, mut typed) = mpsc::unbounded_channel();
    std::thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut shown = Vec::new();
    loop {
        tokio::select! {
            events = subscription.next() => for event in events? {
                let Event::AgentsSnapshot { state } = event else { continue };
                let Some(AgentJob::SigningIn { terminal: Some(lines) }) = state.jobs.get(id) else { continue };
                let screen: Vec<_> = lines.iter().map(OutputLine::text).collect();
                screen.iter().filter(|line| !shown.contains(*line)).for_each(print::note);
                shown = screen;
            },
            Some(line) = typed.recv(), if !shown.is_empty() => {
                client.call(TypeInSignIn { id: id.clone(), text: line + "\r" }).await?;
            }
        }
    }
}

fn run_here(program: &mut std::process::Command) -> ApiResult<()> {
    let failed = |cause: String| ApiError::new(ErrorCode::SignedOut, format!("The sign-in {cause}. Try again."));
    let status = program.status().map_err(|error| failed(format!("could not be run: {error}")))?;
    status.success().then_some(()).ok_or_else(|| failed(format!("ended with {status}")))
}

fn read_key(name: &str) -> io::Result<String> {
    match io::stdin().is_terminal() {
        true => rpassword::prompt_password(format!("{} (not shown): ", print::one_line(name))),
        false => read_line(),
    }
}

fn read_line() -> io::Result<String> {
    io::stdin().lines().next().unwrap_or(Ok(String::new()))
}

fn unreadable(error: io::Error) -> ApiError {
    ApiError::new(ErrorCode::Invalid, format!("Your answer could not be read: {error}."))
}
