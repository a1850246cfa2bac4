//! Carries out a step: first the store, then the views, then the agent.

use std::collections::VecDeque;

use holdfast_acp::{SessionConnection, SessionStart, process};
use holdfast_agents::LaunchRequest;
use holdfast_api::*;
use holdfast_session::{AgentCommand, AgentEvent, Effect, Input};

use super::{Runner, process_ended};
use crate::clock;
use crate::runners::Load;
use crate::store::Change;

impl Runner {
    pub(super) async fn carry_out(&mut self, effects: Vec<Effect>) -> ApiResult<ApiResult<()>> {
        let mut refusal = Ok(());
        let mut steps = VecDeque::from([effects]);
        while let Some(effects) = steps.pop_front() {
            let (mut changes, mut later) = (Vec::new(), Vec::new());
            for effect in effects {
                match effect {
                    Effect::Publish(event) => changes.push(Change::Event(event)),
                    Effect::Store(write) => changes.push(Change::Write(write)),
                    Effect::Refuse(error) => refusal = Err(error),
                    // Never ahead of a prompt of the same step, which it may be meant to stop.
                    Effect::Agent(command) if command.is_urgent() && later.is_empty() => self.tell_agent(command),
                    effect => later.push(effect),
                }
            }
            if refusal.is_ok() || self.unsaved.is_none() {
                self.commit(changes).await?;
            }
            for effect in later {
                match effect {
                    Effect::Agent(command) => self.tell_agent(command),
                    Effect::StartAgent { confirmed } => self.start_agent(confirmed),
                    Effect::StopProcess(task) => {
                        drop(self.waits.spawn(async { Input::Agent(stop_process(task).await) }))
                    }
                    Effect::Work(work) => self.work.push_back(work),
                    Effect::LoadRow(row) => {
                        let row = self.host.store.row(&self.id, row).await?;
                        steps.push_back(self.session.step([Input::RowLoaded(row.into())], clock::now()));
                    }
                    Effect::Publish(_) | Effect::Store(_) | Effect::Refuse(_) => {}
                }
            }
        }
        self.start_work();
        Ok(refusal)
    }

    fn tell_agent(&self, command: AgentCommand) {
        self.agent.iter().for_each(|agent| agent.send(command.clone()));
    }

    async fn commit(&mut self, mut changes: Vec<Change>) -> ApiResult<()> {
        let session = &self.session;
        let load = Load {
            working: session.is_working() || session.has_pending_work(),
            has_agent: session.has_agent(),
            warm_since: session.warm_since(),
        };
        if std::mem::replace(&mut self.load, load) != load {
            self.host.runners.note(&self.id, load, self.most_warm);
        }
        let live = load.working || load.has_agent || !session.state().hold.tasks.is_empty();
        if std::mem::replace(&mut self.stored_live, live) != live {
            changes.push(Change::Live(live));
        }
        changes.splice(..0, self.unsaved.take().map(|stored| Change::Create(stored.into())));
        if !changes.is_empty() {
            self.store_and_tell(changes).await?;
        }
        let stays = load.working || load.has_agent;
        self.present = stays.then(|| self.present.take().unwrap_or_else(|| self.host.presence.enter()));
        Ok(())
    }

    fn start_agent(&mut self, confirmed: bool) {
        let (agents, id, caller) = (self.host.agents.clone(), self.id.clone(), self.caller.clone());
        let (record, cwd) = (self.session.record().clone(), self.session.summary().cwd.clone());
        self.agent = Some(SessionConnection::start(SessionStart {
            opening: record.opening.clone(),
            options: record.options.clone(),
            required_options: record.required_options.clone(),
            attachments: self.host.uploads(),
            launch: Box::pin(async move {
                let caller = caller
                    .ok_or_else(|| ApiError::new(ErrorCode::Internal, "Nobody asked for this agent to start."))?;
                let request = LaunchRequest {
                    choice: &record.agent,
                    cwd: cwd.as_ref(),
                    caller: &caller,
                    session: Some(&id),
                    earlier_providers: &record.providers,
                    confirmed,
                    must_ask: matches!(record.permissions, Some(PermissionPolicy::Ask | PermissionPolicy::Deny)),
                };
                agents.launch(request).await.map(|prepared| (prepared.launch, prepared.providers))
            }),
        }));
    }

    /// Starts the next piece of work, once the one before it is done.
    pub(super) fn start_work(&mut self) {
        if self.working.is_empty()
            && let Some(work) = self.work.pop_front()
        {
            self.working.spawn(crate::changes::work(
                self.host.clone(),
                self.session.summary().clone(),
                self.caller.clone(),
                work,
            ));
        }
    }
}

async fn stop_process(id: TaskId) -> AgentEvent {
    match process::stop_process(&id).await {
        true => process_ended(id),
        false => AgentEvent::StopFailed { id, reason: "The stop is unconfirmed: the process lives on.".into() },
    }
}
