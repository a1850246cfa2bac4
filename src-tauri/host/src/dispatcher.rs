//! What each request does, whatever carried it here.

use std::time::Duration;

use holdfast_api::*;
use holdfast_session::Command;

use crate::connection::Client;
use crate::folders;
use crate::session_runner::Job;
use crate::store::Change;

impl Client {
    async fn command(&self, session: SessionId, command: Command) -> ApiResult<()> {
        self.host.command(&session, command, None).await
    }

    /// A command that can lead to an agent being started, which then gets this client's environment.
    async fn starting(&self, session: SessionId, command: Command) -> ApiResult<()> {
        self.host.command(&session, command, Some(&self.caller)).await
    }
}

impl Handler for Client {
    async fn create_session(&self, request: CreateSession) -> ApiResult<SessionSummary> {
        self.host.check_attachments(&request.message)?;
        self.host.create_session(request, &self.caller).await
    }

    async fn send_message(&self, SendMessage { session_id, message, delivery }: SendMessage) -> ApiResult<()> {
        self.host.check_attachments(&message)?;
        self.starting(session_id, Command::Send { message, delivery }).await
    }

    async fn edit_queue(&self, EditQueue { session_id, edit }: EditQueue) -> ApiResult<()> {
        self.starting(session_id, Command::EditQueue(edit)).await
    }

    async fn resume_session(&self, ResumeSession { session_id, confirmed }: ResumeSession) -> ApiResult<()> {
        self.starting(session_id, Command::Resume { confirmed, kept: None }).await
    }

    async fn cancel_session(&self, CancelSession { session_id, scope, turn }: CancelSession) -> ApiResult<()> {
        self.command(session_id, Command::Stop { scope, turn }).await
    }

    async fn stop_session_async_task(&self, request: StopSessionAsyncTask) -> ApiResult<()> {
        self.command(request.session_id, Command::StopTask(request.task_id)).await
    }

    async fn keep_task_running(&self, KeepTaskRunning { session_id, task_id, keep }: KeepTaskRunning) -> ApiResult<()> {
        self.command(session_id, Command::KeepTask { id: task_id, keep }).await
    }

    async fn get_session_background_hold(&self, request: GetSessionBackgroundHold) -> ApiResult<BackgroundHold> {
        Ok(Some(self.host.store.hold(&request.session_id).await?).filter(|hold| hold.holding).unwrap_or_default())
    }

    async fn extend_hold(&self, ExtendHold { session_id, by_ms }: ExtendHold) -> ApiResult<()> {
        self.command(session_id, Command::Extend(Duration::from_millis(by_ms))).await
    }

    async fn answer_request(&self, AnswerRequest { session_id, request_id, answer }: AnswerRequest) -> ApiResult<()> {
        self.command(session_id, Command::Answer { id: request_id, answer }).await
    }

    async fn set_config_option(&self, SetConfigOption { session_id, id, value }: SetConfigOption) -> ApiResult<()> {
        self.command(session_id.clone(), Command::SetOption { id: id.clone(), value: value.clone() }).await?;
        self.host.store.remember_option(&session_id, id, value).await
    }

    async fn update_session(&self, request: UpdateSession) -> ApiResult<()> {
        let UpdateSession { session_id, title, pinned, archived, cap_ms } = request;
        self.command(session_id, Command::Update { title, pinned, archived, cap: cap_ms.map(Duration::from_millis) })
            .await
    }

    async fn fork_session(&self, ForkSession { session_id, before_turn }: ForkSession) -> ApiResult<SessionSummary> {
        self.host.fork_session(&session_id, before_turn, &self.caller).await
    }

    async fn mark_session_read(&self, MarkSessionRead { session_id }: MarkSessionRead) -> ApiResult<()> {
        self.command(session_id, Command::MarkRead).await
    }

    async fn delete_session(&self, DeleteSession { session_id }: DeleteSession) -> ApiResult<()> {
        self.host.ask(&session_id, None, Job::Delete).await
    }

    async fn list_sessions(&self, _: ListSessions) -> ApiResult<Vec<SessionSummary>> {
        self.host.sessions_on(self.caller.machine.as_ref()).await
    }

    async fn find_session(&self, FindSession { prefix }: FindSession) -> ApiResult<SessionId> {
        self.host.find_session(&prefix).await
    }

    async fn get_session(&self, GetSession { session_id }: GetSession) -> ApiResult<SessionDetail> {
        self.host.ask(&session_id, None, Job::Detail).await
    }

    async fn list_turns(&self, ListTurns { session_id }: ListTurns) -> ApiResult<Vec<Turn>> {
        self.host.store.turns(&session_id).await
    }

    async fn read_rows(&self, ReadRows { session_id, query }: ReadRows) -> ApiResult<RowPage> {
        self.host.store.page(&session_id, &query).await
    }

    async fn load_rows(&self, LoadRows { subscription, query }: LoadRows) -> ApiResult<()> {
        let (session_id, subscriber) = self.subscription(subscription)?;
        self.host.ask(&session_id, None, |reply| Job::Page { subscriber, query, reply }).await
    }

    async fn read_output(&self, ReadOutput { session_id, row, from }: ReadOutput) -> ApiResult<Output> {
        self.host.store.output(&session_id, row, from).await
    }

    async fn search_sessions(&self, request: SearchSessions) -> ApiResult<SearchPage> {
        self.host.search(request).await
    }

    async fn find_in_session(&self, request: FindInSession) -> ApiResult<Found> {
        self.host.find(request).await
    }

    async fn export_session(&self, request: ExportSession) -> ApiResult<ExportPart> {
        let detail = self.get_session(GetSession { session_id: request.session_id.clone() });
        self.host.export(request, detail).await
    }

    async fn get_draft(&self, GetDraft { session_id }: GetDraft) -> ApiResult<Draft> {
        self.host.store.draft(session_id).await
    }

    async fn save_draft(&self, SaveDraft { session_id, draft }: SaveDraft) -> ApiResult<()> {
        self.host.store.commit(&session_id.unwrap_or_default(), vec![Change::Draft(draft)]).await.map(drop)
    }

    async fn list_prompts(&self, ListPrompts { session_id }: ListPrompts) -> ApiResult<Vec<Draft>> {
        self.host.store.prompts(session_id).await
    }

    async fn upload_attachment(&self, UploadAttachment { name, data, .. }: UploadAttachment) -> ApiResult<Attachment> {
        self.host.upload_attachment(name, data).await
    }

    async fn read_attachment(&self, ReadAttachment { id, name, .. }: ReadAttachment) -> ApiResult<String> {
        self.host.read_attachment(&id, &name).await
    }

    async fn discard_attachment(&self, DiscardAttachment { id, .. }: DiscardAttachment) -> ApiResult<()> {
        self.host.release_attachments([id].into()).await
    }

    async fn find_files(&self, FindFiles { cwd, query, rescan, .. }: FindFiles) -> ApiResult<ProjectFiles> {
        Ok(self.host.mentions.find(folders::resolve(&cwd, &self.caller)?, query, rescan).await)
    }

    async fn get_changes(&self, request: GetChanges) -> ApiResult<ChangesOverview> {
        self.host.workplace(&request.session_id, &self.caller).await?.overview().await
    }

    async fn list_changed_files(&self, request: ListChangedFiles) -> ApiResult<ChangedFiles> {
        self.host.workplace(&request.session_id, &self.caller).await?.changed_files(&request.stretch).await
    }

    async fn read_hunks(&self, request: ReadHunks) -> ApiResult<String> {
        self.host.workplace(&request.session_id, &self.caller).await?.hunks(request).await
    }

    async fn read_patch(&self, request: ReadPatch) -> ApiResult<String> {
        self.host.workplace(&request.session_id, &self.caller).await?.patch(&request.stretch).await
    }

    async fn plan_undo(&self, request: PlanUndo) -> ApiResult<Vec<UndoFile>> {
        self.host.workplace(&request.session_id, &self.caller).await?.plan_undo(request).await
    }

    async fn undo_changes(&self, request: UndoChanges) -> ApiResult<u32> {
        self.host.workplace(&request.session_id, &self.caller).await?.undo(request).await
    }

    async fn get_publishing(&self, request: GetPublishing) -> ApiResult<Publishing> {
        self.host.workplace(&request.session_id, &self.caller).await?.publishing().await
    }

    async fn commit_changes(&self, request: CommitChanges) -> ApiResult<Outcome> {
        self.host.workplace(&request.session_id, &self.caller).await?.commit(request).await
    }

    async fn push_changes(&self, request: PushChanges) -> ApiResult<Outcome> {
        self.host.workplace(&request.session_id, &self.caller).await?.push().await
    }

    async fn open_pull_request(&self, request: OpenPullRequest) -> ApiResult<Outcome> {
        self.host.workplace(&request.session_id, &self.caller).await?.open_pull_request(request).await
    }

    async fn list_project_commands(&self, request: ListProjectCommands) -> ApiResult<Vec<ProjectCommand>> {
        self.host.project_commands(&request.folder, &self.caller).await
    }

    async fn trust_command(&self, TrustCommand { folder, command, .. }: TrustCommand) -> ApiResult<()> {
        self.host.trust(&folder, command, &self.caller).await
    }

    async fn list_worktrees(&self, _: ListWorktrees) -> ApiResult<Vec<Worktree>> {
        self.host.worktrees().await
    }

    async fn remove_worktree(&self, RemoveWorktree { path, confirmed, .. }: RemoveWorktree) -> ApiResult<Vec<String>> {
        self.host.remove_worktree(&path, confirmed, &self.caller).await
    }

    async fn get_note(&self, request: GetNote) -> ApiResult<NoteState> {
        self.host.workplace(&request.session_id, &self.caller).await?.note().await
    }

    async fn write_note(&self, request: WriteNote) -> ApiResult<()> {
        self.host.workplace(&request.session_id, &self.caller).await?.write_note(request.message_id).await
    }

    async fn list_agents(&self, _: ListAgents) -> ApiResult<Vec<AgentInfo>> {
        self.host.agents.list()
    }

    async fn get_setup(&self, _: GetSetup) -> ApiResult<SetupState> {
        Ok(self.host.setup.refresh())
    }

    async fn get_settings(&self, _: GetSettings) -> ApiResult<SettingsFile> {
        self.host.setup.settings()
    }

    async fn update_settings(&self, UpdateSettings { edits }: UpdateSettings) -> ApiResult<SettingsFile> {
        self.host.setup.update_settings(&edits)
    }

    async fn open_in_editor(&self, OpenInEditor { path, line, machine }: OpenInEditor) -> ApiResult<()> {
        let destination = machine.map(|machine| self.host.machines.destination(&machine)).transpose()?;
        self.host.agents.open_in_editor(&path, line, destination.as_deref(), &self.caller).await
    }

    async fn check_system(&self, _: CheckSystem) -> ApiResult<Vec<Finding>> {
        Ok(holdfast_agents::check_system(&self.caller).await)
    }

    async fn check_agent(&self, CheckAgent { id }: CheckAgent) -> ApiResult<AgentCheck> {
        self.host.agents.check(&id, &self.caller).await
    }

    async fn list_registry(&self, ListRegistry { registry }: ListRegistry) -> ApiResult<Vec<RegistryAgent>> {
        self.host.agents.registry(registry, &self.caller).await
    }

    async fn install_agent(&self, InstallAgent { id, registry }: InstallAgent) -> ApiResult<()> {
        self.host.setup.install(&id, registry, &self.caller).await
    }

    async fn remove_agent(&self, RemoveAgent { id }: RemoveAgent) -> ApiResult<()> {
        self.host.remove_agent(&id).await
    }

    async fn sign_in_agent(&self, SignInAgent { id, method, key }: SignInAgent) -> ApiResult<()> {
        self.host.setup.sign_in(&id, &method, key, &self.caller).await
    }

    async fn type_in_sign_in(&self, TypeInSignIn { id, text }: TypeInSignIn) -> ApiResult<()> {
        self.host.setup.type_in_sign_in(&id, text);
        Ok(())
    }

    async fn cancel_agent_job(&self, CancelAgentJob { id }: CancelAgentJob) -> ApiResult<()> {
        self.host.setup.cancel(&id);
        Ok(())
    }

    async fn forget_agent_key(&self, ForgetAgentKey { id }: ForgetAgentKey) -> ApiResult<()> {
        self.host.setup.forget_key(&id).await
    }

    async fn list_agent_sessions(&self, request: ListAgentSessions) -> ApiResult<Vec<AgentSession>> {
        self.host.agent_sessions(request, &self.caller).await
    }

    async fn import_session(&self, request: ImportSession) -> ApiResult<SessionId> {
        self.host.import_once(request, &self.caller).await
    }

    async fn list_folders(&self, ListFolders { path }: ListFolders) -> ApiResult<Folder> {
        folders::list(&path, &self.caller)
    }

    async fn list_machines(&self, _: ListMachines) -> ApiResult<Vec<Machine>> {
        Ok(self.host.machines.list().await)
    }

    async fn add_machine(&self, request: AddMachine) -> ApiResult<Machine> {
        self.host.add_machine(request).await
    }

    async fn reconnect_machine(&self, ReconnectMachine { name }: ReconnectMachine) -> ApiResult<Machine> {
        self.host.reconnect_machine(&name).await
    }

    async fn install_on_machine(&self, InstallOnMachine { name }: InstallOnMachine) -> ApiResult<Machine> {
        self.host.install_on_machine(&name).await
    }

    async fn remove_machine(&self, request: RemoveMachine) -> ApiResult<()> {
        self.host.remove_machine(request).await
    }

    async fn on_machine(&self, OnMachine { machine, request }: OnMachine) -> ApiResult<serde_json::Value> {
        self.host.on_machine(&machine, *request).await
    }

    async fn read_copy(&self, ReadCopy { session_id, from }: ReadCopy) -> ApiResult<CopyPage> {
        let detail = self.host.ask(&session_id, None, Job::Detail).await?;
        self.host.store.copy_page(from, detail).await
    }

    async fn get_host_status(&self, _: GetHostStatus) -> ApiResult<HostStatus> {
        let host = &self.host;
        Ok(HostStatus {
            pid: std::process::id(),
            version: VERSION.into(),
            data_folder: host.paths.data.to_string_lossy().into(),
            working: host.runners.sessions(|load| load.working),
            agents: host.runners.sessions(|load| load.has_agent).len().try_into().unwrap_or(u32::MAX),
            clients: host.clients.count(),
        })
    }

    async fn stop_host(&self, StopHost { force }: StopHost) -> ApiResult<()> {
        self.host.begin_shutdown(force)?;
        self.host.shut_down().await;
        Ok(())
    }
}
