//! `holdfast doctor`. It fails if anything that is installed cannot be used, or if nothing is.

use holdfast_api::{AgentSetup, ApiResult, CheckAgent, CheckSystem, Finding, GetSetup};
use holdfast_client::Client;

use crate::exit::Exit;
use crate::print;

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Ok,
    Missing,
    Problem,
}

#[derive(serde::Serialize)]
struct Line {
    state: State,
    name: String,
    text: String,
}

pub async fn run(client: &Client, json: bool) -> ApiResult<Exit> {
    let setup = client.call(GetSetup {}).await?;
    let real: Vec<_> = setup.agents.iter().filter(|entry| !entry.agent.demo).collect();
    let agents = futures::future::join_all(real.iter().map(|entry| check(client, entry)));
    let (system, agents) = tokio::join!(client.call(CheckSystem {}), agents);

    let mistake = setup.problem.as_ref().map(ToString::to_string).or_else(|| super::unknown_default(&setup.agents));
    let (ok, text) = (mistake.is_none(), mistake.unwrap_or(setup.settings_path.clone()));
    let findings = [Finding { name: "Settings".into(), ok, text }].into_iter().chain(system?);
    let mut lines: Vec<_> = findings
        .map(|Finding { name, ok, text }| Line { state: if ok { State::Ok } else { State::Problem }, name, text })
        .collect();
    lines.extend(agents);
    match json {
        true => print::json(&lines),
        false => print::table(
            lines.iter().map(|line| [holdfast_api::word(line.state), line.name.clone(), line.text.clone()]),
        ),
    }
    let well = real.iter().any(|entry| entry.agent.installed) && lines.iter().all(|line| line.state != State::Problem);
    Ok(if well { Exit::Done } else { Exit::Failed })
}

async fn check(client: &Client, entry: &AgentSetup) -> Line {
    let id = &entry.agent.id;
    let (state, text) = match entry.agent.installed {
        false => (State::Missing, super::source(entry)),
        true => match client.call(CheckAgent { id: id.clone() }).await.map(|check| check.signed_in) {
            Ok(Some(true)) => (State::Ok, "Signed in".into()),
            Ok(Some(false)) => (State::Problem, format!("Signed out. Run `holdfast agents login {id}`")),
            Ok(None) => (State::Ok, "Starts, but does not tell whether it is signed in".into()),
            Err(error) => (State::Problem, error.to_string()),
        },
    };
    Line { state, name: entry.agent.name.clone(), text }
}
