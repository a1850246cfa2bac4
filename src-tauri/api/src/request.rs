//! Every request with its reply. The enum, the handler trait, the dispatcher and the TypeScript all come from this list.

use std::collections::BTreeMap;

use crate::*;

/// A request's parameters, tied to its reply.
pub trait Call: Into<Request> {
    type Reply: serde::de::DeserializeOwned;
}

macro_rules! requests {
    ($($(#[$doc:meta])* $method:ident: $name:ident { $($(#[$attr:meta])* $field:ident: $type:ty),* $(,)? } -> $reply:ty;)*) => {
        wire! {$(
            $(#[$doc])*
            pub struct $name { $($(#[$attr])* pub $field: $type),* }
        )*}

        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(tag = "method", content = "params", rename_all = "snake_case")]
        pub enum Request { $($name($name)),* }

        $(
            impl From<$name> for Request {
                fn from(params: $name) -> Self {
                    Self::$name(params)
                }
            }

            impl Call for $name {
                type Reply = $reply;
            }
        )*

        impl Request {
            /// The session that it is about, which decides the machine that it goes to.
            pub fn session_id(&self) -> Option<&SessionId> {
                match self {
                    $(Self::$name($name { $($field),* }) => {
                        crate::machines::session_among(&[$((stringify!($field), $field)),*])
                    })*
                }
            }
        }

        /// A request without a handler does not compile.
        pub trait Handler: Sync {
            $(fn $method(&self, params: $name) -> impl Future<Output = ApiResult<$reply>> + Send;)*
        }

        pub async fn dispatch(handler: &impl Handler, request: Request) -> ApiResult<serde_json::Value> {
            let reply = match request {
                $(Request::$name(params) => serde_json::to_value(Box::pin(handler.$method(params)).await?),)*
            };
            reply.map_err(|error| ApiError::new(ErrorCode::Internal, format!("The reply could not be written: {error}")))
        }

        pub(crate) fn declare_requests(declarations: &mut crate::typescript::Declarations) {
            $(declarations.request::<$name, $reply>(stringify!($method));)*
        }
    };
}

requests! {
    /// Stores the session and its first message, then starts the agent. The same message id gives the same session.
    create_session: CreateSession {
        cwd: String,
        /// Null takes the default agent.
        agent: Option<AgentChoice>,
        message: Message,
        /// Covers every request of the session. Null asks during turns, and follows the settings outside them.
        permissions: Option<PermissionPolicy>,
        cap_ms: Option<u64>,
        /// Config options to start with, by id, over the remembered ones.
        options: BTreeMap<String, String>,
        /// A session in the same working tree. This one stays `queued` until that one settles.
        #[ts(optional = nullable)]
        behind: Option<SessionId>,
        /// Starts it in a new worktree of the repository that `cwd` is in.
        #[ts(optional = nullable)]
        worktree: Option<NewWorktree>,
    } -> SessionSummary;

    /// Answered once the message is stored. Starts or resumes the agent if need be.
    send_message: SendMessage { session_id: SessionId, message: Message, delivery: Delivery } -> ();

    edit_queue: EditQueue { session_id: SessionId, edit: QueueEdit } -> ();

    /// Takes the nudge. `confirmed` answers a `needs_confirmation` problem with yes.
    resume_session: ResumeSession { session_id: SessionId, confirmed: bool } -> ();

    /// A null scope is the main Stop on offer, and a null turn is the latest.
    cancel_session: CancelSession { session_id: SessionId, scope: Option<StopScope>, turn: Option<u32> } -> ();

    /// Answered once the task reads "stopping". A refusal arrives as the task's `notice`.
    stop_session_async_task: StopSessionAsyncTask { session_id: SessionId, task_id: TaskId } -> ();

    keep_task_running: KeepTaskRunning { session_id: SessionId, task_id: TaskId, keep: bool } -> ();

    /// The cleared default for a session that is not holding or not known.
    get_session_background_hold: GetSessionBackgroundHold { session_id: SessionId } -> BackgroundHold;

    extend_hold: ExtendHold { session_id: SessionId, by_ms: u64 } -> ();

    /// `conflict` if it has been answered or withdrawn already.
    answer_request: AnswerRequest { session_id: SessionId, request_id: RequestId, answer: Answer } -> ();

    set_config_option: SetConfigOption { session_id: SessionId, id: String, value: String } -> ();

    /// A null field stays as it is.
    update_session: UpdateSession {
        session_id: SessionId,
        title: Option<String>,
        pinned: Option<bool>,
        archived: Option<bool>,
        cap_ms: Option<u64>,
    } -> ();

    /// A new session that starts with this one's transcript and the agent's memory of it.
    fork_session: ForkSession {
        session_id: SessionId,
        /// Leaves out this turn, which must have `can_retry`, and all after it.
        #[ts(optional = nullable)]
        before_turn: Option<u32>,
    } -> SessionSummary;

    mark_session_read: MarkSessionRead { session_id: SessionId } -> ();

    /// Answered once its work has stopped and it is gone.
    delete_session: DeleteSession { session_id: SessionId } -> ();

    /// Most recently active first.
    list_sessions: ListSessions {} -> Vec<SessionSummary>;

    /// The one session whose id begins so.
    find_session: FindSession { prefix: String } -> SessionId;

    get_session: GetSession { session_id: SessionId } -> SessionDetail;

    list_turns: ListTurns { session_id: SessionId } -> Vec<Turn>;

    read_rows: ReadRows { session_id: SessionId, query: RowQuery } -> RowPage;

    /// Like `read_rows`, but the page comes as a `rows-page` event of the subscription, so it cannot cross a change.
    load_rows: LoadRows { subscription: u64, query: RowQuery } -> ();

    read_output: ReadOutput { session_id: SessionId, row: RowId, from: u64 } -> Output;

    /// Every word must occur in one row, whatever its case and accents. A query in double quotes is one phrase.
    search_sessions: SearchSessions { query: String, before: Option<i64>, limit: u32 } -> SearchPage;

    /// The latest 2,000 places at which the text occurs in one transcript, in rows up to `up_to`.
    find_in_session: FindInSession {
        session_id: SessionId,
        helper: Option<TaskId>,
        text: String,
        up_to: Option<RowId>,
    } -> Found;

    /// One part of the document. With `helper`, it has that transcript in place of the session's.
    export_session: ExportSession {
        session_id: SessionId,
        format: ExportFormat,
        helper: Option<TaskId>,
        from: Option<ExportPlace>,
    } -> ExportPart;

    /// A null session, here and below, is the one that has not been started yet.
    get_draft: GetDraft { session_id: Option<SessionId> } -> Draft;

    save_draft: SaveDraft { session_id: Option<SessionId>, draft: Draft } -> ();

    /// Newest first. With no session, those of all sessions.
    list_prompts: ListPrompts { session_id: Option<SessionId> } -> Vec<Draft>;

    /// `data` is Base64.
    upload_attachment: UploadAttachment { session_id: Option<SessionId>, name: String, data: String } -> Attachment;

    /// Base64.
    read_attachment: ReadAttachment { session_id: Option<SessionId>, id: AttachmentId, name: String } -> String;

    /// Removes the upload, unless a transcript, a queue or a draft refers to it.
    discard_attachment: DiscardAttachment { session_id: Option<SessionId>, id: AttachmentId } -> ();

    /// Paths in `cwd` that match fuzzily. Without `rescan` they may be a little out of date.
    find_files: FindFiles { session_id: Option<SessionId>, cwd: String, query: String, rescan: bool } -> ProjectFiles;

    get_changes: GetChanges { session_id: SessionId } -> ChangesOverview;

    /// For a turn that is still at work, up to the files as they are now.
    list_changed_files: ListChangedFiles { session_id: SessionId, stretch: Stretch } -> ChangedFiles;

    /// The unified hunks of one `ChangedFile`.
    read_hunks: ReadHunks { session_id: SessionId, stretch: Stretch, before: Option<String>, after: Option<String> } -> String;

    /// In base64, since `git apply` needs the very bytes.
    read_patch: ReadPatch { session_id: SessionId, stretch: Stretch } -> String;

    /// What `undo_changes` would do. Null `paths` is every file.
    plan_undo: PlanUndo { session_id: SessionId, stretch: Stretch, paths: Option<Vec<String>> } -> Vec<UndoFile>;

    /// All of it or none, and gives the undo's number. Files that the agent did not report need `confirmed`.
    undo_changes: UndoChanges { session_id: SessionId, stretch: Stretch, paths: Option<Vec<String>>, confirmed: bool } -> u32;

    get_publishing: GetPublishing { session_id: SessionId } -> Publishing;

    commit_changes: CommitChanges { session_id: SessionId, message: String, paths: Vec<String> } -> Outcome;

    push_changes: PushChanges { session_id: SessionId } -> Outcome;

    /// Pushes first.
    open_pull_request: OpenPullRequest { session_id: SessionId, title: String, body: String } -> Outcome;

    /// A `session_id`, here and below, only says which machine is meant.
    list_project_commands: ListProjectCommands { #[ts(optional = nullable)] session_id: Option<SessionId>, folder: String } -> Vec<ProjectCommand>;

    /// Trusts these very words in that folder's repository, or stops trusting them.
    trust_command: TrustCommand { #[ts(optional = nullable)] session_id: Option<SessionId>, folder: String, command: ProjectCommand } -> ();

    list_worktrees: ListWorktrees {} -> Vec<Worktree>;

    /// `needs_confirmation` if it has anything that nothing else does. The reply says where commits were kept.
    remove_worktree: RemoveWorktree { #[ts(optional = nullable)] session_id: Option<SessionId>, path: String, confirmed: bool } -> Vec<String>;

    get_note: GetNote { session_id: SessionId } -> NoteState;

    /// Sends the prompt that asks for the note.
    write_note: WriteNote { session_id: SessionId, message_id: MessageId } -> ();

    list_agents: ListAgents {} -> Vec<AgentInfo>;

    /// Reads the files again, and tells the `agents` topic of any change.
    get_setup: GetSetup {} -> SetupState;

    get_settings: GetSettings {} -> SettingsFile;

    /// All of the edits or none. A file with a mistake is never written.
    update_settings: UpdateSettings { edits: Vec<SettingEdit> } -> SettingsFile;

    /// `path` is absolute, and `line` counts from 1. The editor is this machine's, also for a file on `machine`.
    open_in_editor: OpenInEditor { path: String, line: Option<u32>, #[ts(optional = nullable)] machine: Option<MachineName> } -> ();

    check_system: CheckSystem {} -> Vec<Finding>;

    /// Starts the agent to ask it.
    check_agent: CheckAgent { id: AgentId } -> AgentCheck;

    /// Fetches the registry. A null `registry`, here and below, is the one in the settings.
    list_registry: ListRegistry { registry: Option<String> } -> Vec<RegistryAgent>;

    /// Answered once it is installed. Its progress is in the `agents` topic.
    install_agent: InstallAgent { id: AgentId, registry: Option<String> } -> ();

    remove_agent: RemoveAgent { id: AgentId } -> ();

    /// Answered once signed in. A terminal's screen is in the `agents` topic.
    sign_in_agent: SignInAgent { id: AgentId, method: String, key: Option<String> } -> ();

    type_in_sign_in: TypeInSignIn { id: AgentId, text: String } -> ();

    /// The install or sign-in under way then answers with `conflict`.
    cancel_agent_job: CancelAgentJob { id: AgentId } -> ();

    forget_agent_key: ForgetAgentKey { id: AgentId } -> ();

    /// The agent's own history, for one project or for all.
    list_agent_sessions: ListAgentSessions { id: AgentId, cwd: Option<String> } -> Vec<AgentSession>;

    /// The same `agent_session_id` gives the same session.
    import_session: ImportSession { id: AgentId, cwd: String, agent_session_id: String, title: Option<String> } -> SessionId;

    /// The folders in one folder, for the picker. An empty path is the home folder, and `~` is expanded.
    list_folders: ListFolders { path: String } -> Folder;

    list_machines: ListMachines {} -> Vec<Machine>;

    /// Answered, like the next two, once the machine has been tried. It is kept also if it cannot be reached.
    add_machine: AddMachine { name: MachineName, reach: Reach } -> Machine;

    reconnect_machine: ReconnectMachine { name: MachineName } -> Machine;

    /// Copies this machine's program over, if the link says `can_install`.
    install_on_machine: InstallOnMachine { name: MachineName } -> Machine;

    /// Its sessions go on there. Copies that are not deleted stay, read-only.
    /// Deleting messages that have not been sent needs `confirmed`.
    remove_machine: RemoveMachine { name: MachineName, delete_copies: bool, confirmed: bool } -> ();

    /// Carries out a request that names no session on another machine. The reply is that request's.
    on_machine: OnMachine { machine: MachineName, request: Box<Request> } -> serde_json::Value;

    /// What another machine's copy of a session lacks. A null position starts a copy.
    read_copy: ReadCopy { session_id: SessionId, from: Option<CopyPosition> } -> CopyPage;

    get_host_status: GetHostStatus {} -> HostStatus;

    /// `busy` while work runs, unless forced. Answered once the agents have ended.
    stop_host: StopHost { force: bool } -> ();
}

wire! {
    pub struct Folder {
        pub path: String,
        pub parent: Option<String>,
        /// Names, sorted.
        pub folders: Vec<String>,
    }

    pub struct HostStatus {
        pub pid: u32,
        pub version: String,
        pub data_folder: String,
        /// Sessions that are running or have live tasks.
        pub working: Vec<SessionId>,
        /// Agent processes, warm ones included.
        pub agents: u32,
        pub clients: u32,
    }
}
