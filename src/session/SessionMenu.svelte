<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import Archive from "@lucide/svelte/icons/archive";
  import Download from "@lucide/svelte/icons/download";
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import GitFork from "@lucide/svelte/icons/git-fork";
  import OctagonX from "@lucide/svelte/icons/octagon-x";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Pin from "@lucide/svelte/icons/pin";
  import Trash from "@lucide/svelte/icons/trash";
  import { call, openWindow, type SessionState, type UpdateSession } from "../api";
  import { navigate, sessionHref, shownSession } from "../app/route";
  import FormDialog from "../design/FormDialog.svelte";
  import Menu, { type MenuItem } from "../design/Menu.svelte";
  import { report } from "../design/toasts.svelte";
  import { exportSession } from "../export/export";
  import { offer } from "../palette/commands.svelte";
  import { endsLabel } from "../tray/stops";
  import { stop } from "./session.svelte";

  let { state: current }: { state: SessionState } = $props();

  const session = $derived(current.session);
  let dialog = $state<"rename" | "delete" | null>(null);
  let title = $state("");
  const close = () => (dialog = null);

  function update(change: Partial<UpdateSession>) {
    const unchanged = { sessionId: session.id, title: null, pinned: null, archived: null, capMs: null };
    return call("update_session", { ...unchanged, ...change });
  }

  const rename = () => update({ title: title.trim() });

  async function remove() {
    const sessionId = session.id;
    await call("delete_session", { sessionId });
    if (shownSession() === sessionId) navigate("#/new");
  }

  async function fork() {
    navigate(sessionHref((await call("fork_session", { sessionId: session.id })).id));
  }

  const items: MenuItem[] = $derived([
    { label: "Open in new window", icon: AppWindow, select: () => openWindow(session.id).catch(report) },
    { label: "Rename…", icon: Pencil, select: () => ([title, dialog] = [session.title, "rename"]) },
    {
      label: session.pinned ? "Unpin" : "Pin",
      icon: Pin,
      select: () => update({ pinned: !session.pinned }).catch(report),
    },
    {
      label: session.archived ? "Unarchive" : "Archive",
      icon: Archive,
      select: () => update({ archived: !session.archived }).catch(report),
    },
    ...(current.agent.canFork ? [{ label: "Fork", icon: GitFork, select: () => fork().catch(report) }] : []),
    { label: "Export as Markdown", icon: Download, select: () => exportSession(session, "markdown").catch(report) },
    { label: "Export as JSON", icon: Download, select: () => exportSession(session, "json").catch(report) },
    ...current.controls.stops
      .filter((offer) => offer.scope === "everything")
      .map((offer) => ({
        label: offer.label,
        description: endsLabel(offer),
        icon: OctagonX,
        select: () => stop(current, offer.scope),
      })),
    { label: "Delete…", icon: Trash, danger: true, select: () => (dialog = "delete") },
  ]);
  offer(() => items);
</script>

<Menu label="Session menu" icon={Ellipsis} {items} />

{#if dialog === "rename"}
  <FormDialog title="Rename session" action="Rename" ready={title.trim() !== ""} submit={rename} onclose={close}>
    <input aria-label="Title" bind:value={title} onfocus={(event) => event.currentTarget.select()} />
  </FormDialog>
{:else if dialog === "delete"}
  <FormDialog title="Delete this session?" action="Delete" busy="Deleting…" danger submit={remove} onclose={close}>
    <p>
      “{session.title}” and its transcript will be gone for good. The files in the project stay as they are.
      {#if session.project}Its worktree goes too, unless it has another session, unsaved work or ignored files.{/if}
      {#if current.controls.stops.length > 0}Its running work is stopped first.{/if}
    </p>
  </FormDialog>
{/if}
