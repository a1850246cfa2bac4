<script lang="ts">
  import Bot from "@lucide/svelte/icons/bot";
  import Brain from "@lucide/svelte/icons/brain";
  import FileText from "@lucide/svelte/icons/file-text";
  import FolderInput from "@lucide/svelte/icons/folder-input";
  import Globe from "@lucide/svelte/icons/globe";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Search from "@lucide/svelte/icons/search";
  import Terminal from "@lucide/svelte/icons/terminal";
  import Trash from "@lucide/svelte/icons/trash";
  import Wrench from "@lucide/svelte/icons/wrench";
  import type { SessionId, ToolCard, ToolStatus } from "../api";
  import { sessionHref } from "../app/route";
  import DiffStat from "../code/DiffStat.svelte";
  import Badge, { type Tone } from "../design/Badge.svelte";
  import FileLink from "../editor/FileLink.svelte";
  import Step from "./Step.svelte";
  import ToolContents from "./ToolContents.svelte";

  interface Props {
    sessionId: SessionId;
    title: string;
    tool: ToolCard;
    expanded: boolean;
    ontoggle: () => void;
  }

  let { sessionId, title, tool, expanded, ontoggle }: Props = $props();

  const ICONS = {
    read: FileText,
    edit: Pencil,
    delete: Trash,
    move: FolderInput,
    search: Search,
    execute: Terminal,
    think: Brain,
    fetch: Globe,
    helper: Bot,
    other: Wrench,
  };
  const BADGES: Record<ToolStatus, { text: string; tone?: Tone } | null> = {
    pending: { text: "waiting" },
    running: { text: "running", tone: "accent" },
    completed: null,
    failed: { text: "failed", tone: "danger" },
    stopped: { text: "stopped" },
    ended_with_session: { text: "ended with the agent", tone: "warning" },
  };

  const badge = $derived(BADGES[tool.status]);
  const diffs = $derived(tool.content.filter((part) => part.type === "diff"));
  const total = (side: "added" | "removed") => diffs.reduce((sum, diff) => sum + diff[side], 0);
  const locations = $derived(diffs.length > 0 ? [] : tool.locations);
  const description = $derived(tool.description === title ? null : tool.description);
  const hasDetail = $derived(description || tool.content.length > 0 || locations.length > 0);
</script>

<Step icon={ICONS[tool.kind]} {title} {expanded} ontoggle={hasDetail ? ontoggle : undefined}>
  {#snippet status()}
    {#if diffs.length > 0}<DiffStat added={total("added")} removed={total("removed")} />{/if}
    {#if badge}<Badge {...badge} />{/if}
    {#if tool.kind === "helper" && tool.task}
      <a class="small" href={sessionHref(sessionId, tool.task)} aria-label="Open transcript of {title}">
        Open transcript
      </a>
    {/if}
  {/snippet}
  {#if description}<p class="muted verbatim">{description}</p>{/if}
  {#each locations as { path, line }, index (index)}
    <p class="mono muted verbatim">
      <FileLink location={{ path, line }}>{path}{line === null ? "" : `:${line}`}</FileLink>
    </p>
  {/each}
  <ToolContents content={tool.content} />
</Step>

<style>
  a {
    flex: none;
  }
</style>
