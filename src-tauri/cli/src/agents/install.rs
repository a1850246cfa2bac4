//! `holdfast agents install` and `registry`.

use std::time::{Duration, Instant};

use clap::Args;
use holdfast_api::{AgentId, AgentJob, ApiResult, Event, InstallAgent, ListRegistry, Topic};
use holdfast_client::Client;

use super::Afterwards;
use crate::exit::Exit;
use crate::print;

#[derive(Args)]
pub struct Install {
    id: String,
    #[command(flatten)]
    registry: Registry,
    #[command(flatten)]
    afterwards: Afterwards,
}

#[derive(Args)]
pub struct Registry {
    /// A registry of your own
    #[arg(long, value_name = "FILE_OR_URL")]
    registry: Option<String>,
}

impl Install {
    pub async fn run(self, client: &Client) -> ApiResult<Exit> {
        let id = AgentId(self.id);
        let install = client.call(InstallAgent { id: id.clone(), registry: self.registry.location()? });
        let ended = tokio::select! {
            ended = super::cancellable(client, &id, install) => ended?,
            Err(error) = show_progress(client, &id) => return Err(error),
        };
        if ended.is_none() {
            return Ok(Exit::Interrupted);
        }
        for entry in super::agents(client).await?.into_iter().filter(|entry| entry.agent.id == id) {
            print::note(format!("Installed {} {}.", entry.agent.name, entry.version.unwrap_or_default()));
            if entry.command.is_some() {
                print::note(format!("It is not used while the settings have a `command` under [agents.{id}]."));
            }
        }
        self.afterwards.run(client).await
    }
}

/// A line for each new step, and one every two seconds while a step counts up.
async fn show_progress(client: &Client, id: &AgentId) -> ApiResult<()> {
    let mut subscription = client.subscribe(Topic::Agents)?;
    let (mut last, mut shown_at) = (String::new(), Instant::now());
    loop {
        for event in subscription.next().await? {
            let Event::AgentsSnapshot { state } = event else { continue };
            let Some(AgentJob::Installing { step, fraction }) = state.jobs.get(id) else { continue };
            let same_step = step.split(' ').next() == last.split(' ').next();
            if !same_step || (*step != last && shown_at.elapsed() > Duration::from_secs(2)) {
                let percent = fraction.map(|fraction| format!(" {:.0}%", fraction * 100.0)).unwrap_or_default();
                print::note(format!("{step}…{percent}"));
                (last, shown_at) = (step.clone(), Instant::now());
            }
        }
    }
}

impl Registry {
    fn location(self) -> ApiResult<Option<String>> {
        self.registry.map(|place| if place.contains("://") { Ok(place) } else { super::absolute(place) }).transpose()
    }

    pub async fn list(self, client: &Client, json: bool) -> ApiResult<()> {
        let agents = client.call(ListRegistry { registry: self.location()? }).await?;
        if json {
            print::json(&agents);
            return Ok(());
        }
        let rows = agents.iter().map(|agent| {
            let about = if agent.source.is_some() { &agent.description } else { "Not for this system" };
            [&agent.id.0, &agent.name, &agent.version, about]
        });
        print::table([["ID", "NAME", "VERSION", "DESCRIPTION"]].into_iter().chain(rows));
        Ok(())
    }
}
