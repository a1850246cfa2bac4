// Generated from src-tauri/api by `npm run generate`. Do not edit.

/**
 * What a session is doing, beside its status.
 */
export type Activity = "idle" | "starting" | "thinking" | "waiting" | "needs_answer" | "stopping";

/**
 * Answered, like the next two, once the machine has been tried. It is kept also if it cannot be reached.
 */
export type AddMachine = { name: MachineName, reach: Reach, };

/**
 * What the agent said when it was started and asked.
 */
export type AgentCheck = { 
/**
 * Null if it does not tell before a session.
 */
signedIn: boolean | null, methods: Array<SignInMethod>, };

export type AgentChoice = { "type": "known", id: AgentId, } | { "type": "command", command: string, };

export type AgentId = string;

export type AgentInfo = { id: AgentId, name: string, description: string, 
/**
 * It needs no account, and is no model.
 */
demo: boolean, 
/**
 * It is installed, or the settings give its command.
 */
installed: boolean, 
/**
 * A session that names no agent gets this one.
 */
default: boolean, };

export type AgentJob = { "type": "installing", step: string, fraction: number | null, } | { "type": "signing_in", terminal: Array<OutputLine> | null, };

/**
 * A session in the agent's own history.
 */
export type AgentSession = { id: string, cwd: string, title: string | null, 
/**
 * RFC 3339.
 */
updatedAt: string | null, 
/**
 * The session that it already is in Holdfast.
 */
imported: SessionId | null, };

export type AgentSetup = { agent: AgentInfo, 
/**
 * Of the copy in the data folder.
 */
version: string | null, 
/**
 * The version that this release is tested with. Only presets have one.
 */
pinned: string | null, 
/**
 * From the settings. It wins over an installed copy.
 */
command: string | null, 
/**
 * A key for it is in the system keychain.
 */
hasKey: boolean, };

export type AgentState = { options: Array<ConfigOption>, commands: Array<SlashCommand>, usage: Usage, limits: Array<UsageLimit>, acceptsImages: boolean, canFork: boolean, };

export type AgentValues = { name: string | null, command: string | null, protocol: ProtocolVersion | null, };

export type Answer = { "type": "option", id: string, } | { "type": "form", values: { [key in string]: JsonValue }, } | { "type": "decline" };

/**
 * `conflict` if it has been answered or withdrawn already.
 */
export type AnswerRequest = { sessionId: SessionId, requestId: RequestId, answer: Answer, };

export type ApiError = { code: ErrorCode, 
/**
 * The cause and the next step, in sentences for the user.
 */
message: string, 
/**
 * Text to show as it is, such as an agent's last stderr lines.
 */
detail: string | null, };

export type Attachment = { "type": "stored", id: AttachmentId, name: string, mimeType: string, size: number, } | { "type": "mention", path: string, };

export type AttachmentId = string;

/**
 * Why a session calls for the user.
 */
export type Attention = "reply_ended" | "settled" | "needs_answer" | "near_cap";

export type BackgroundHold = { 
/**
 * The turn is over and the session waits.
 */
holding: boolean, 
/**
 * The tray: every live task, oldest first, also during a turn and after settling.
 */
tasks: Array<Task>, cap: Cap | null, };

/**
 * The install or sign-in under way then answers with `conflict`.
 */
export type CancelAgentJob = { id: AgentId, };

/**
 * A null scope is the main Stop on offer, and a null turn is the latest.
 */
export type CancelSession = { sessionId: SessionId, scope: StopScope | null, turn: number | null, };

export type Cap = { "type": "running", endsAt: number, } | { "type": "paused", leftMs: number, };

export type ChangeCount = { files: number, added: number, removed: number, };

export type ChangedFile = { 
/**
 * From the top of the repository.
 */
path: string, oldPath: string | null, change: FileChange, content: FileContent, added: number, removed: number, 
/**
 * The ids of its two versions, for `read_hunks`.
 */
before: string | null, after: string | null, };

export type ChangedFiles = { files: Array<ChangedFile>, 
/**
 * Files that are too large for a checkpoint, so that nothing is known of their changes.
 */
tooLarge: Array<string>, };

export type ChangedStretch = { stretch: Stretch, count: ChangeCount, };

export type ChangesOverview = { 
/**
 * Why changes are not being recorded.
 */
problem: string | null, 
/**
 * At the latest checkpoint.
 */
branch: string | null, total: ChangeCount, 
/**
 * The turns and undos that changed something, oldest first.
 */
stretches: Array<ChangedStretch>, worktree: Worktree | null, };

/**
 * Starts the agent to ask it.
 */
export type CheckAgent = { id: AgentId, };

export type CheckSystem = Record<symbol, never>;

export type Choice = { value: string, name: string, description: string | null, };

/**
 * Ids are the client's own, and one sequence serves requests and subscriptions.
 */
export type ClientFrame = { "type": "request", id: number, request: Request, } | { "type": "subscribe", id: number, topic: Topic, } | { "type": "acknowledge", id: number, batch: number, } | { "type": "unsubscribe", id: number, };

/**
 * One of the theme's 16 colours, or red, green and blue.
 */
export type Color = number | [number, number, number];

export type CommandCard = { command: string, 
/**
 * Its one badge: "live", "exit 3", "finished", "stopped", "ended with the session" or "failed".
 */
badge: string, exitCode: number | null, endedAt: number | null, output: OutputTail, };

export type CommitChanges = { sessionId: SessionId, message: string, paths: Array<string>, };

export type CompletionReason = "turn_complete" | "held_until_cap" | "hold_stopped" | "hold_lost" | "interrupted" | "crashed" | "failed";

/**
 * A picker, such as the model. One that is on or off has the choices `true` and `false`.
 */
export type ConfigOption = { id: string, name: string, 
/**
 * `model`, `mode`, `thought_level`, or a word of the agent's own.
 */
category: string | null, value: string, choices: Array<Choice>, };

/**
 * What the user can do next.
 */
export type Controls = { 
/**
 * The latest turn, counted from 1. A Stop names it.
 */
turn: number, 
/**
 * When the running turn began. While it is set, a message is queued or steers.
 */
turnStartedAt: number | null, 
/**
 * The activity row's words: "Thinking…", "Waiting on background task (2)". Empty when idle.
 */
activityLabel: string, 
/**
 * The Stops that apply, the main one first.
 */
stops: Array<StopOffer>, 
/**
 * Open requests, oldest first.
 */
requests: Array<OpenRequest>, nudge: Nudge | null, };

export type CopyPage = { 
/**
 * The position asked for is not one of this session's, so the page begins a new copy.
 */
restarts: boolean, 
/**
 * New and changed rows, the helpers' too.
 */
rows: Array<Row>, position: CopyPosition, hasMore: boolean, detail: SessionDetail, };

/**
 * How far a copy has read.
 */
export type CopyPosition = { row: RowId, 
/**
 * Tells that row from another with its id, in a database that was put back and has grown again.
 */
rowCreatedAt: number, 
/**
 * Counts the changes to rows that were there already.
 */
revision: number, };

export type Cost = { amount: number, currency: string, };

/**
 * Stores the session and its first message, then starts the agent. The same message id gives the same session.
 */
export type CreateSession = { cwd: string, 
/**
 * Null takes the default agent.
 */
agent: AgentChoice | null, message: Message, 
/**
 * Covers every request of the session. Null asks during turns, and follows the settings outside them.
 */
permissions: PermissionPolicy | null, capMs: number | null, 
/**
 * Config options to start with, by id, over the remembered ones.
 */
options: { [key in string]: string }, 
/**
 * A session in the same working tree. This one stays `queued` until that one settles.
 */
behind?: SessionId | null, 
/**
 * Starts it in a new worktree of the repository that `cwd` is in.
 */
worktree?: NewWorktree | null, };

/**
 * Answered once its work has stopped and it is gone.
 */
export type DeleteSession = { sessionId: SessionId, };

/**
 * When a message goes to the agent. With nothing to wait for, each goes at once.
 */
export type Delivery = "now" | "after_turn" | "after_background";

/**
 * Removes the upload, unless a transcript, a queue or a draft refers to it.
 */
export type DiscardAttachment = { sessionId: SessionId | null, id: AttachmentId, };

export type Draft = { text: string, attachments: Array<Attachment>, };

export type EditQueue = { sessionId: SessionId, edit: QueueEdit, };

export type ErrorCode = "invalid" | "not_found" | "ambiguous" | "conflict" | "busy" | "too_large" | "folder_missing" | "agent_missing" | "signed_out" | "needs_confirmation" | "agent_exited" | "agent_failed" | "git" | "settings" | "storage" | "disconnected" | "unreachable" | "version_mismatch" | "internal";

/**
 * A snapshot can come again at any time, when the client has fallen behind. It replaces all that came before.
 */
export type Event = { "type": "sessions-snapshot", sessions: Array<SessionSummary>, holds: { [key in SessionId]: BackgroundHold }, } | { "type": "session-snapshot", state: SessionState, page: RowPage, } | { "type": "agents-snapshot", state: SetupState, } | { "type": "machines-snapshot", machines: Array<Machine>, } | { "type": "session-status-changed", session: SessionSummary, } | { "type": "session-background-hold", sessionId: SessionId, hold: BackgroundHold, } | { "type": "session-controls-changed", controls: Controls, } | { "type": "session-queue-changed", queue: Queue, } | { "type": "session-agent-changed", agent: AgentState, } | { "type": "session-deleted", sessionId: SessionId, } | { "type": "turn-changed", turn: Turn, } | { "type": "row-added", row: Row, } | { "type": "row-changed", row: Row, } | { "type": "row-appended", id: RowId, helper: TaskId | null, text: string, } | { "type": "rows-folded", fold: RowId, rows: Array<RowId>, } | { "type": "rows-page", query: RowQuery, page: RowPage, } | { "type": "attention", sessionId: SessionId, reason: Attention, title: string, body: string, };

/**
 * A match, with the words around it on one line.
 */
export type Excerpt = { before: string, matched: string, after: string, };

export type ExportFormat = "markdown" | "json";

export type ExportPart = { text: string, 
/**
 * Ask again from here, until it is null.
 */
next: ExportPlace | null, };

/**
 * How far an export has got. A client only hands it back.
 */
export type ExportPlace = { helper: TaskId | null, speaker: string, after: RowId, lastRole: Role | null, 
/**
 * With their names, the next one last.
 */
helpersLeft: Array<[TaskId, string]>, 
/**
 * Set if this is a copy of a session that cannot be reached.
 */
offline: RemoteState | null, };

/**
 * One part of the document. With `helper`, it has that transcript in place of the session's.
 */
export type ExportSession = { sessionId: SessionId, format: ExportFormat, helper: TaskId | null, from: ExportPlace | null, };

export type ExtendHold = { sessionId: SessionId, byMs: number, };

export type Field = { id: string, kind: FieldKind, title: string, description: string | null, required: boolean, choices: Array<Choice>, default: JsonValue | null, };

export type FieldKind = "text" | "number" | "integer" | "boolean" | "one" | "many";

export type FileChange = "added" | "modified" | "deleted" | "renamed";

export type FileContent = "text" | "binary" | "submodule";

export type FileDiff = { path: string, 
/**
 * Set for a rename.
 */
oldPath: string | null, 
/**
 * Unified hunks, from the first `@@` on. Empty for a binary file or a pure rename.
 */
hunks: string, added: number, removed: number, };

/**
 * Paths in `cwd` that match fuzzily. Without `rescan` they may be a little out of date.
 */
export type FindFiles = { sessionId: SessionId | null, cwd: string, query: string, rescan: boolean, };

/**
 * The latest 2,000 places at which the text occurs in one transcript, in rows up to `up_to`.
 */
export type FindInSession = { sessionId: SessionId, helper: TaskId | null, text: string, upTo: RowId | null, };

/**
 * The one session whose id begins so.
 */
export type FindSession = { prefix: string, };

/**
 * One line of `holdfast doctor`.
 */
export type Finding = { name: string, ok: boolean, 
/**
 * What was found, or the cause and the next step.
 */
text: string, };

export type Folder = { path: string, parent: string | null, 
/**
 * Names, sorted.
 */
folders: Array<string>, };

export type ForgetAgentKey = { id: AgentId, };

/**
 * A new session that starts with this one's transcript and the agent's memory of it.
 */
export type ForkSession = { sessionId: SessionId, 
/**
 * Leaves out this turn, which must have `can_retry`, and all after it.
 */
beforeTurn?: number | null, };

export type Found = { 
/**
 * Oldest first.
 */
matches: Array<FoundText>, 
/**
 * There are more matches than these.
 */
more: boolean, };

export type FoundText = { row: RowId, fold: RowId | null, 
/**
 * How many matches come before this one in its row.
 */
nth: number, excerpt: Excerpt, };

export type GetChanges = { sessionId: SessionId, };

/**
 * A null session, here and below, is the one that has not been started yet.
 */
export type GetDraft = { sessionId: SessionId | null, };

export type GetHostStatus = Record<symbol, never>;

export type GetNote = { sessionId: SessionId, };

export type GetPublishing = { sessionId: SessionId, };

export type GetSession = { sessionId: SessionId, };

/**
 * The cleared default for a session that is not holding or not known.
 */
export type GetSessionBackgroundHold = { sessionId: SessionId, };

export type GetSettings = Record<symbol, never>;

/**
 * Reads the files again, and tells the `agents` topic of any change.
 */
export type GetSetup = Record<symbol, never>;

export type Hook = "on_complete" | "worktree_setup";

export type HostFrame = { "type": "reply", id: number, result: JsonValue, } | { "type": "error", id: number, error: ApiError, } | { "type": "events", id: number, batch: number, events: Array<Event>, };

export type HostStatus = { pid: number, version: string, dataFolder: string, 
/**
 * Sessions that are running or have live tasks.
 */
working: Array<SessionId>, 
/**
 * Agent processes, warm ones included.
 */
agents: number, clients: number, };

/**
 * The same `agent_session_id` gives the same session.
 */
export type ImportSession = { id: AgentId, cwd: string, agentSessionId: string, title: string | null, };

/**
 * Answered once it is installed. Its progress is in the `agents` topic.
 */
export type InstallAgent = { id: AgentId, registry: string | null, };

/**
 * Copies this machine's program over, if the link says `can_install`.
 */
export type InstallOnMachine = { name: MachineName, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeepTaskRunning = { sessionId: SessionId, taskId: TaskId, keep: boolean, };

export type Level = "info" | "warning" | "error";

export type LinkState = { "type": "connecting" } | { "type": "connected" } | { "type": "down", problem: ApiError, canInstall: boolean, };

/**
 * The agent's own history, for one project or for all.
 */
export type ListAgentSessions = { id: AgentId, cwd: string | null, };

export type ListAgents = Record<symbol, never>;

/**
 * For a turn that is still at work, up to the files as they are now.
 */
export type ListChangedFiles = { sessionId: SessionId, stretch: Stretch, };

/**
 * The folders in one folder, for the picker. An empty path is the home folder, and `~` is expanded.
 */
export type ListFolders = { path: string, };

export type ListMachines = Record<symbol, never>;

/**
 * A `session_id`, here and below, only says which machine is meant.
 */
export type ListProjectCommands = { sessionId?: SessionId | null, folder: string, };

/**
 * Newest first. With no session, those of all sessions.
 */
export type ListPrompts = { sessionId: SessionId | null, };

/**
 * Fetches the registry. A null `registry`, here and below, is the one in the settings.
 */
export type ListRegistry = { registry: string | null, };

/**
 * Most recently active first.
 */
export type ListSessions = Record<symbol, never>;

export type ListTurns = { sessionId: SessionId, };

export type ListWorktrees = Record<symbol, never>;

/**
 * Like `read_rows`, but the page comes as a `rows-page` event of the subscription, so it cannot cross a change.
 */
export type LoadRows = { subscription: number, query: RowQuery, };

export type Location = { path: string, line: number | null, };

export type Machine = { name: MachineName, reach: Reach, link: LinkState, 
/**
 * The sessions of which this machine keeps a copy.
 */
sessions: number, };

export type MachineName = string;

export type MarkSessionRead = { sessionId: SessionId, };

export type McpServerValues = { "type": "stdio", command: string, env: { [key in string]: string }, } | { "type": "http", url: string, headers: { [key in string]: string }, };

export type Message = { id: MessageId, text: string, attachments: Array<Attachment>, };

/**
 * Chosen by the client, so that a message sent again after a dropped connection is delivered once.
 */
export type MessageId = string;

export type NewWorktree = { 
/**
 * Null makes a name from the prompt.
 */
branch: string | null, };

export type Note = { markdown: string, writtenAt: number, };

export type NoteState = { note: Note | null, 
/**
 * Why there is no note, or why it is behind. May be empty.
 */
explanation: string, 
/**
 * The words of the offer to write or update it, when there is one.
 */
offer: string | null, 
/**
 * The agent has been asked, and has not finished.
 */
writing: boolean, };

/**
 * The offer to carry on after work was cut short. `resume_session` takes it.
 */
export type Nudge = { text: string, 
/**
 * The button's words.
 */
action: string, 
/**
 * Why the last turn failed, if it did.
 */
problem: ApiError | null, };

/**
 * Carries out a request that names no session on another machine. The reply is that request's.
 */
export type OnMachine = { machine: MachineName, request: Request, };

/**
 * `path` is absolute, and `line` counts from 1. The editor is this machine's, also for a file on `machine`.
 */
export type OpenInEditor = { path: string, line: number | null, machine?: MachineName | null, };

/**
 * Pushes first.
 */
export type OpenPullRequest = { sessionId: SessionId, title: string, body: string, };

export type OpenRequest = { id: RequestId, row: RowId, 
/**
 * The name of the helper that asks.
 */
helper: string | null, origin: Origin | null, title: string, description: string | null, 
/**
 * The command that would run.
 */
command: string | null, 
/**
 * What would change, such as a diff.
 */
content: Array<ToolContent>, 
/**
 * A permission's choices. Empty for a form.
 */
options: Array<PermissionOption>, form: Array<Field> | null, };

export type OptionKind = "allow_once" | "allow_always" | "reject_once" | "reject_always" | "other";

/**
 * Why the agent spoke outside a turn.
 */
export type Origin = { 
/**
 * A task's end woke it.
 */
taskNotification: boolean, taskName: string | null, };

export type Outcome = { text: string, link: string | null, };

export type Output = { 
/**
 * Every kept line from the position asked for, the tail included.
 */
lines: Array<OutputLine>, 
/**
 * Ask from here next time, and replace the lines from here on with the answer.
 */
next: number, 
/**
 * See `OutputTail::start`.
 */
start: number, live: boolean, };

export type OutputLine = { 
/**
 * The byte of the command's output at which the line begins. It is the line's identity.
 */
position: number, spans: Array<Span>, 
/**
 * Bytes left out just before this line.
 */
omitted?: number, 
/**
 * No line break follows: the line is still being written, or is so long that it goes on in the next.
 */
open?: boolean, };

/**
 * The end of the output, as its card shows it.
 */
export type OutputTail = { 
/**
 * The last 20 lines. These can still be redrawn; earlier ones cannot.
 */
lines: Array<OutputLine>, 
/**
 * The position of the first line. It moves when the agent replaces the output: drop lines before it.
 */
start: number, 
/**
 * The position after the last byte.
 */
end: number, };

/**
 * `before` and `after` leave out the row that they name; `around` includes it.
 */
export type PageAnchor = { "type": "end" } | { "type": "before", row: RowId, } | { "type": "after", row: RowId, } | { "type": "around", row: RowId, };

export type PermissionOption = { id: string, name: string, kind: OptionKind, };

/**
 * How requests are answered.
 */
export type PermissionPolicy = "ask" | "allow" | "deny";

export type PlanEntry = { text: string, status: PlanStatus, };

export type PlanStatus = "pending" | "in_progress" | "completed" | "cancelled";

/**
 * What `undo_changes` would do. Null `paths` is every file.
 */
export type PlanUndo = { sessionId: SessionId, stretch: Stretch, paths: Array<string> | null, };

/**
 * A command in a repository's `.holdfast.toml`.
 */
export type ProjectCommand = { hook: Hook, command: string, trusted: boolean, };

export type ProjectFiles = { 
/**
 * The folder's real path.
 */
root: string, 
/**
 * Relative to it, the best match first. A folder's ends in `/`.
 */
paths: Array<string>, };

export type ProtocolVersion = "v1" | "v2";

/**
 * Each `cannot_` field is the reason, if there is one.
 */
export type Publishing = { branch: string | null, remote: string | null, uncommitted: Array<string>, unpushed: number, cannotCommit: string | null, cannotPush: string | null, cannotOpenPullRequest: string | null, };

export type PushChanges = { sessionId: SessionId, };

export type Question = { title: string, description: string | null, 
/**
 * The command that would run.
 */
command: string | null, 
/**
 * What would change, such as a diff.
 */
content: Array<ToolContent>, 
/**
 * A permission's choices. Empty for a form.
 */
options: Array<PermissionOption>, form: Array<Field> | null, };

export type Queue = { items: Array<QueuedMessage>, paused: boolean, };

export type QueueEdit = { "type": "rewrite", id: MessageId, text: string, } | { "type": "remove", id: MessageId, } | { "type": "move", id: MessageId, before: MessageId | null, } | { "type": "deliver", id: MessageId, delivery: Delivery, } | { "type": "pause" } | { "type": "resume" };

export type QueuedMessage = { delivery: Delivery, 
/**
 * The agent has been handed it and has not taken it up yet. It can no longer be changed.
 */
sending: boolean, id: MessageId, text: string, attachments: Array<Attachment>, };

/**
 * How a machine's host is reached.
 */
export type Reach = { "type": "ssh", destination: string, } | { "type": "command", command: string, };

/**
 * Base64.
 */
export type ReadAttachment = { sessionId: SessionId | null, id: AttachmentId, name: string, };

/**
 * What another machine's copy of a session lacks. A null position starts a copy.
 */
export type ReadCopy = { sessionId: SessionId, from: CopyPosition | null, };

/**
 * The unified hunks of one `ChangedFile`.
 */
export type ReadHunks = { sessionId: SessionId, stretch: Stretch, before: string | null, after: string | null, };

export type ReadOutput = { sessionId: SessionId, row: RowId, from: number, };

/**
 * In base64, since `git apply` needs the very bytes.
 */
export type ReadPatch = { sessionId: SessionId, stretch: Stretch, };

export type ReadRows = { sessionId: SessionId, query: RowQuery, };

export type ReconnectMachine = { name: MachineName, };

export type RegistryAgent = { id: AgentId, name: string, description: string, version: string, 
/**
 * What would be downloaded: a package or a URL. Null if there is nothing for this machine.
 */
source: string | null, };

/**
 * Where a session of another machine is, and how far what is shown of it can be trusted.
 */
export type Remote = { machine: MachineName, state: RemoteState, 
/**
 * When the copy was last known to be whole. Null while live, and when there is no copy.
 */
copiedAt: number | null, 
/**
 * Why the session itself is not shown, in a sentence or two. Empty while live.
 */
cause: string, };

export type RemoteState = "live" | "connecting" | "down" | "lost";

export type RemoveAgent = { id: AgentId, };

/**
 * Its sessions go on there. Copies that are not deleted stay, read-only.
 * Deleting messages that have not been sent needs `confirmed`.
 */
export type RemoveMachine = { name: MachineName, deleteCopies: boolean, confirmed: boolean, };

/**
 * `needs_confirmation` if it has anything that nothing else does. The reply says where commits were kept.
 */
export type RemoveWorktree = { sessionId?: SessionId | null, path: string, confirmed: boolean, };

export type Request = { "method": "create_session", "params": CreateSession } | { "method": "send_message", "params": SendMessage } | { "method": "edit_queue", "params": EditQueue } | { "method": "resume_session", "params": ResumeSession } | { "method": "cancel_session", "params": CancelSession } | { "method": "stop_session_async_task", "params": StopSessionAsyncTask } | { "method": "keep_task_running", "params": KeepTaskRunning } | { "method": "get_session_background_hold", "params": GetSessionBackgroundHold } | { "method": "extend_hold", "params": ExtendHold } | { "method": "answer_request", "params": AnswerRequest } | { "method": "set_config_option", "params": SetConfigOption } | { "method": "update_session", "params": UpdateSession } | { "method": "fork_session", "params": ForkSession } | { "method": "mark_session_read", "params": MarkSessionRead } | { "method": "delete_session", "params": DeleteSession } | { "method": "list_sessions", "params": ListSessions } | { "method": "find_session", "params": FindSession } | { "method": "get_session", "params": GetSession } | { "method": "list_turns", "params": ListTurns } | { "method": "read_rows", "params": ReadRows } | { "method": "load_rows", "params": LoadRows } | { "method": "read_output", "params": ReadOutput } | { "method": "search_sessions", "params": SearchSessions } | { "method": "find_in_session", "params": FindInSession } | { "method": "export_session", "params": ExportSession } | { "method": "get_draft", "params": GetDraft } | { "method": "save_draft", "params": SaveDraft } | { "method": "list_prompts", "params": ListPrompts } | { "method": "upload_attachment", "params": UploadAttachment } | { "method": "read_attachment", "params": ReadAttachment } | { "method": "discard_attachment", "params": DiscardAttachment } | { "method": "find_files", "params": FindFiles } | { "method": "get_changes", "params": GetChanges } | { "method": "list_changed_files", "params": ListChangedFiles } | { "method": "read_hunks", "params": ReadHunks } | { "method": "read_patch", "params": ReadPatch } | { "method": "plan_undo", "params": PlanUndo } | { "method": "undo_changes", "params": UndoChanges } | { "method": "get_publishing", "params": GetPublishing } | { "method": "commit_changes", "params": CommitChanges } | { "method": "push_changes", "params": PushChanges } | { "method": "open_pull_request", "params": OpenPullRequest } | { "method": "list_project_commands", "params": ListProjectCommands } | { "method": "trust_command", "params": TrustCommand } | { "method": "list_worktrees", "params": ListWorktrees } | { "method": "remove_worktree", "params": RemoveWorktree } | { "method": "get_note", "params": GetNote } | { "method": "write_note", "params": WriteNote } | { "method": "list_agents", "params": ListAgents } | { "method": "get_setup", "params": GetSetup } | { "method": "get_settings", "params": GetSettings } | { "method": "update_settings", "params": UpdateSettings } | { "method": "open_in_editor", "params": OpenInEditor } | { "method": "check_system", "params": CheckSystem } | { "method": "check_agent", "params": CheckAgent } | { "method": "list_registry", "params": ListRegistry } | { "method": "install_agent", "params": InstallAgent } | { "method": "remove_agent", "params": RemoveAgent } | { "method": "sign_in_agent", "params": SignInAgent } | { "method": "type_in_sign_in", "params": TypeInSignIn } | { "method": "cancel_agent_job", "params": CancelAgentJob } | { "method": "forget_agent_key", "params": ForgetAgentKey } | { "method": "list_agent_sessions", "params": ListAgentSessions } | { "method": "import_session", "params": ImportSession } | { "method": "list_folders", "params": ListFolders } | { "method": "list_machines", "params": ListMachines } | { "method": "add_machine", "params": AddMachine } | { "method": "reconnect_machine", "params": ReconnectMachine } | { "method": "install_on_machine", "params": InstallOnMachine } | { "method": "remove_machine", "params": RemoveMachine } | { "method": "on_machine", "params": OnMachine } | { "method": "read_copy", "params": ReadCopy } | { "method": "get_host_status", "params": GetHostStatus } | { "method": "stop_host", "params": StopHost };

export type RequestId = string;

export type RequestState = "open" | "allowed" | "denied" | "answered" | "withdrawn";

/**
 * Takes the nudge. `confirmed` answers a `needs_confirmation` problem with yes.
 */
export type ResumeSession = { sessionId: SessionId, confirmed: boolean, };

export type Role = "user" | "assistant" | "thought" | "tool" | "notice";

export type Row = { id: RowId, 
/**
 * The helper whose transcript it belongs to; null for the session's own.
 */
helper: TaskId | null, turn: number, 
/**
 * Null in a turn that the user prompted.
 */
origin: Origin | null, 
/**
 * A heading to draw above the row, such as `Continued after “Run the build”`.
 */
divider: string | null, 
/**
 * The `work` row under which it is folded.
 */
fold: RowId | null, createdAt: number, 
/**
 * Markdown for `assistant` and `thought`, plain text for the rest. A tool's is its title.
 */
text: string, body: RowBody, };

export type RowBody = { "type": "user", attachments: Array<Attachment>, } | { "type": "assistant" } | { "type": "thought" } | { "type": "tool" } & ToolCard | { "type": "plan", entries: Array<PlanEntry>, } | { "type": "request", id: RequestId, helper: string | null, question: Question, state: RequestState, outcome: string, } | { "type": "notice", level: Level, detail: string | null, } | { "type": "unknown", json: string, } | { "type": "work", folded: number, } | { "type": "footer", outcome: TurnOutcome, durationMs: number, cost: Cost | null, problem: ApiError | null, 
/**
 * The final reply, for Copy.
 */
reply: RowId | null, changes: ChangeCount | null, };

/**
 * A row's place in its session. Later rows have higher ids; a transcript's ids need not be consecutive.
 */
export type RowId = number;

export type RowPage = { 
/**
 * Oldest first.
 */
rows: Array<Row>, hasOlder: boolean, hasNewer: boolean, };

export type RowQuery = { helper: TaskId | null, at: PageAnchor, limit: number, 
/**
 * The `work` rows whose folded rows to include. Null includes every folded row.
 */
openFolds: Array<RowId> | null, };

export type SaveDraft = { sessionId: SessionId | null, draft: Draft, };

export type SearchHit = { sessionId: SessionId, sessionTitle: string, helper: TaskId | null, row: RowId, role: Role, createdAt: number, excerpt: Excerpt, };

export type SearchPage = { 
/**
 * Newest first, one for each row.
 */
hits: Array<SearchHit>, 
/**
 * The `before` of the next page, if there is one.
 */
next: number | null, };

/**
 * Every word must occur in one row, whatever its case and accents. A query in double quotes is one phrase.
 */
export type SearchSessions = { query: string, before: number | null, limit: number, };

/**
 * Answered once the message is stored. Starts or resumes the agent if need be.
 */
export type SendMessage = { sessionId: SessionId, message: Message, delivery: Delivery, };

export type SessionDetail = { state: SessionState, 
/**
 * Ended ones too.
 */
tasks: Array<Task>, turns: Array<Turn>, };

export type SessionId = string;

/**
 * A session without its rows.
 */
export type SessionState = { session: SessionSummary, hold: BackgroundHold, controls: Controls, queue: Queue, agent: AgentState, };

export type SessionSummary = { id: SessionId, title: string, cwd: string, 
/**
 * The folder that it was started from, if it works in a worktree of its own.
 */
project?: string, agent: AgentId, agentName: string, status: Status, completionReason: CompletionReason | null, turnCompleted: boolean, resumable: boolean, activity: Activity, 
/**
 * The line under the title in the list, such as "Waiting on 2 tasks". May be empty.
 */
statusLine: string, 
/**
 * Cleared by `mark_session_read`.
 */
unread: Attention | null, pinned: boolean, archived: boolean, createdAt: number, updatedAt: number, 
/**
 * Set for a session of another machine.
 */
remote?: Remote, };

export type SetConfigOption = { sessionId: SessionId, id: string, value: string, };

export type SettingEdit = { 
/**
 * The path in the file, such as `["hold", "cap"]`.
 */
key: Array<string>, 
/**
 * Null removes it, which restores the default.
 */
value: JsonValue, };

/**
 * Every setting, with its default where the file has none.
 */
export type SettingValues = { defaultAgent: AgentId | null, editor: string | null, remoteEditor: string | null, theme: Theme, notifications: boolean, registry: string | null, 
/**
 * By their keys under `[hold]`, as one would write them: `24h`.
 */
holdTimes: { [key in string]: string }, warmSessions: number, 
/**
 * By their keys under `[hooks]`. A command that is not set is empty.
 */
hooks: { [key in string]: string }, outOfTurn: PermissionPolicy, frameLog: boolean, agents: { [key in string]: AgentValues }, mcpServers: { [key in string]: McpServerValues }, };

export type SettingsFile = { path: string, values: SettingValues, };

/**
 * What the agents and settings screens draw.
 */
export type SetupState = { settingsPath: string, 
/**
 * Null while the file has a mistake. There are no `agents` then either.
 */
settings: SettingValues | null, problem: ApiError | null, agents: Array<AgentSetup>, jobs: { [key in AgentId]: AgentJob }, 
/**
 * Until the next job of that agent.
 */
installFailures: { [key in AgentId]: ApiError }, };

/**
 * Answered once signed in. A terminal's screen is in the `agents` topic.
 */
export type SignInAgent = { id: AgentId, method: string, key: string | null, };

export type SignInKind = { "type": "agent" } | { "type": "key", variable: string, } | { "type": "terminal", program: string, args: Array<string>, env: { [key in string]: string }, };

export type SignInMethod = { id: string, name: string, description: string | null, kind: SignInKind, };

export type SlashCommand = { name: string, description: string, hint: string | null, };

export type Span = { text: string, color?: Color, background?: Color, bold?: boolean, dim?: boolean, italic?: boolean, underline?: boolean, };

export type Status = "queued" | "running" | "completed" | "cancelled" | "error";

/**
 * `busy` while work runs, unless forced. Answered once the agents have ended.
 */
export type StopHost = { force: boolean, };

export type StopOffer = { scope: StopScope, 
/**
 * "Stop reply", "Stop waiting", "Stop everything" or "Force stop".
 */
label: string, 
/**
 * The names of the tasks that it would end.
 */
ends: Array<string>, };

export type StopScope = "reply" | "waiting" | "everything";

/**
 * Answered once the task reads "stopping". A refusal arrives as the task's `notice`.
 */
export type StopSessionAsyncTask = { sessionId: SessionId, taskId: TaskId, };

/**
 * A stretch of a session, between two checkpoints.
 */
export type Stretch = { "type": "turn", number: number, } | { "type": "since", turn: number, } | { "type": "undo", number: number, };

export type Task = { id: TaskId, name: string, kind: TaskKind, state: TaskState, exitCode: number | null, canStop: boolean, keepRunning: boolean, 
/**
 * A process that left its agent's tree, such as tmux. It outlives the agent, and only its own Stop ends it.
 */
detached: boolean, startedAt: number, endedAt: number | null, 
/**
 * The helper that started it.
 */
parent: TaskId | null, 
/**
 * Its card, in the transcript of `parent` or else the session's. `read_output` takes it.
 */
row: RowId | null, 
/**
 * A shell's last line, or a helper's current step.
 */
progress: string | null, 
/**
 * The first local URL in its output.
 */
url: string | null, 
/**
 * Why its Stop was refused, failed or is unconfirmed.
 */
notice: string | null, };

/**
 * A helper's id is also the id of its transcript.
 */
export type TaskId = string;

export type TaskKind = "shell" | "monitor" | "helper" | "process" | "other";

export type TaskState = "running" | "stopping" | "completed" | "failed" | "stopped" | "ended_with_session";

export type Theme = "system" | "light" | "dark";

export type ToolCard = { kind: ToolKind, status: ToolStatus, 
/**
 * The agent's words for what the call is for.
 */
description: string | null, locations: Array<Location>, content: Array<ToolContent>, 
/**
 * Set for a shell command.
 */
command: CommandCard | null, 
/**
 * The task that it started. A helper's id opens that helper's transcript.
 */
task: TaskId | null, };

export type ToolContent = { "type": "text", text: string, } | { "type": "diff" } & FileDiff | { "type": "image", mimeType: string, data: string, };

export type ToolKind = "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "helper" | "other";

/**
 * For a call that started a task, this follows the task and not its launch.
 */
export type ToolStatus = "pending" | "running" | "completed" | "failed" | "stopped" | "ended_with_session";

export type Topic = { "type": "sessions" } | { "type": "agents" } | { "type": "machines" } | { "type": "on_machine", machine: MachineName, topic: Topic, } | { "type": "session", sessionId: SessionId, helper: TaskId | null, };

/**
 * Trusts these very words in that folder's repository, or stops trusting them.
 */
export type TrustCommand = { sessionId?: SessionId | null, folder: string, command: ProjectCommand, };

export type Turn = { number: number, outcome: TurnOutcome, 
/**
 * The turn's first row.
 */
row: RowId, 
/**
 * The start of its prompt, on one line.
 */
preview: string, startedAt: number, endedAt: number | null, 
/**
 * The chat can be forked just before it.
 */
canRetry: boolean, 
/**
 * The agent's own name for that point.
 */
cursor: string | null, };

export type TurnOutcome = "running" | "completed" | "stopped" | "failed";

export type TypeInSignIn = { id: AgentId, text: string, };

/**
 * In rising order of gravity.
 */
export type UndoAction = "restore" | "delete" | "merge" | "conflict";

/**
 * All of it or none, and gives the undo's number. Files that the agent did not report need `confirmed`.
 */
export type UndoChanges = { sessionId: SessionId, stretch: Stretch, paths: Array<string> | null, confirmed: boolean, };

export type UndoFile = { path: string, action: UndoAction, 
/**
 * False if the agent did not report editing it, so that the change may be the user's own.
 */
reported: boolean, };

/**
 * A null field stays as it is.
 */
export type UpdateSession = { sessionId: SessionId, title: string | null, pinned: boolean | null, archived: boolean | null, capMs: number | null, };

/**
 * All of the edits or none. A file with a mistake is never written.
 */
export type UpdateSettings = { edits: Array<SettingEdit>, };

/**
 * `data` is Base64.
 */
export type UploadAttachment = { sessionId: SessionId | null, name: string, data: string, };

export type Usage = { 
/**
 * Tokens in the context.
 */
used: number | null, size: number | null, 
/**
 * Of the whole session.
 */
cost: Cost | null, };

export type UsageLimit = { label: string, usedPercent: number | null, 
/**
 * RFC 3339.
 */
resetsAt: string | null, exceeded: boolean, };

export type Worktree = { path: string, 
/**
 * The top of the working tree that it was made from.
 */
project: string, branch: string, 
/**
 * The sessions that work in it.
 */
sessions: Array<SessionId>, };

/**
 * Sends the prompt that asks for the note.
 */
export type WriteNote = { sessionId: SessionId, messageId: MessageId, };

export type Requests = {
  create_session: { params: CreateSession, reply: SessionSummary },
  send_message: { params: SendMessage, reply: null },
  edit_queue: { params: EditQueue, reply: null },
  resume_session: { params: ResumeSession, reply: null },
  cancel_session: { params: CancelSession, reply: null },
  stop_session_async_task: { params: StopSessionAsyncTask, reply: null },
  keep_task_running: { params: KeepTaskRunning, reply: null },
  get_session_background_hold: { params: GetSessionBackgroundHold, reply: BackgroundHold },
  extend_hold: { params: ExtendHold, reply: null },
  answer_request: { params: AnswerRequest, reply: null },
  set_config_option: { params: SetConfigOption, reply: null },
  update_session: { params: UpdateSession, reply: null },
  fork_session: { params: ForkSession, reply: SessionSummary },
  mark_session_read: { params: MarkSessionRead, reply: null },
  delete_session: { params: DeleteSession, reply: null },
  list_sessions: { params: ListSessions, reply: Array<SessionSummary> },
  find_session: { params: FindSession, reply: SessionId },
  get_session: { params: GetSession, reply: SessionDetail },
  list_turns: { params: ListTurns, reply: Array<Turn> },
  read_rows: { params: ReadRows, reply: RowPage },
  load_rows: { params: LoadRows, reply: null },
  read_output: { params: ReadOutput, reply: Output },
  search_sessions: { params: SearchSessions, reply: SearchPage },
  find_in_session: { params: FindInSession, reply: Found },
  export_session: { params: ExportSession, reply: ExportPart },
  get_draft: { params: GetDraft, reply: Draft },
  save_draft: { params: SaveDraft, reply: null },
  list_prompts: { params: ListPrompts, reply: Array<Draft> },
  upload_attachment: { params: UploadAttachment, reply: Attachment },
  read_attachment: { params: ReadAttachment, reply: string },
  discard_attachment: { params: DiscardAttachment, reply: null },
  find_files: { params: FindFiles, reply: ProjectFiles },
  get_changes: { params: GetChanges, reply: ChangesOverview },
  list_changed_files: { params: ListChangedFiles, reply: ChangedFiles },
  read_hunks: { params: ReadHunks, reply: string },
  read_patch: { params: ReadPatch, reply: string },
  plan_undo: { params: PlanUndo, reply: Array<UndoFile> },
  undo_changes: { params: UndoChanges, reply: number },
  get_publishing: { params: GetPublishing, reply: Publishing },
  commit_changes: { params: CommitChanges, reply: Outcome },
  push_changes: { params: PushChanges, reply: Outcome },
  open_pull_request: { params: OpenPullRequest, reply: Outcome },
  list_project_commands: { params: ListProjectCommands, reply: Array<ProjectCommand> },
  trust_command: { params: TrustCommand, reply: null },
  list_worktrees: { params: ListWorktrees, reply: Array<Worktree> },
  remove_worktree: { params: RemoveWorktree, reply: Array<string> },
  get_note: { params: GetNote, reply: NoteState },
  write_note: { params: WriteNote, reply: null },
  list_agents: { params: ListAgents, reply: Array<AgentInfo> },
  get_setup: { params: GetSetup, reply: SetupState },
  get_settings: { params: GetSettings, reply: SettingsFile },
  update_settings: { params: UpdateSettings, reply: SettingsFile },
  open_in_editor: { params: OpenInEditor, reply: null },
  check_system: { params: CheckSystem, reply: Array<Finding> },
  check_agent: { params: CheckAgent, reply: AgentCheck },
  list_registry: { params: ListRegistry, reply: Array<RegistryAgent> },
  install_agent: { params: InstallAgent, reply: null },
  remove_agent: { params: RemoveAgent, reply: null },
  sign_in_agent: { params: SignInAgent, reply: null },
  type_in_sign_in: { params: TypeInSignIn, reply: null },
  cancel_agent_job: { params: CancelAgentJob, reply: null },
  forget_agent_key: { params: ForgetAgentKey, reply: null },
  list_agent_sessions: { params: ListAgentSessions, reply: Array<AgentSession> },
  import_session: { params: ImportSession, reply: SessionId },
  list_folders: { params: ListFolders, reply: Folder },
  list_machines: { params: ListMachines, reply: Array<Machine> },
  add_machine: { params: AddMachine, reply: Machine },
  reconnect_machine: { params: ReconnectMachine, reply: Machine },
  install_on_machine: { params: InstallOnMachine, reply: Machine },
  remove_machine: { params: RemoveMachine, reply: null },
  on_machine: { params: OnMachine, reply: JsonValue },
  read_copy: { params: ReadCopy, reply: CopyPage },
  get_host_status: { params: GetHostStatus, reply: HostStatus },
  stop_host: { params: StopHost, reply: null },
};
