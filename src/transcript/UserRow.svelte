<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Attachment, SessionId } from "../api";
  import AttachmentChip from "../attachments/AttachmentChip.svelte";
  import Button from "../design/Button.svelte";
  import CopyButton from "../design/CopyButton.svelte";
  import FileLink from "../editor/FileLink.svelte";
  import { pathEnd } from "../format/paths";
  import PlainText from "../virtual/PlainText.svelte";

  interface Props {
    sessionId: SessionId;
    text: string;
    attachments: Attachment[];
    expanded: boolean;
    ontoggle: () => void;
    /** More buttons, beside Copy. */
    children: Snippet;
  }

  let { sessionId, text, attachments, expanded, ontoggle, children }: Props = $props();

  const start = $derived(text.slice(0, 2000).split("\n", 24).join("\n"));
  const clipped = $derived(start.length < text.trimEnd().length);
</script>

<div class="user">
  <span class="copy">{@render children()}<CopyButton label="Copy message" text={() => text} /></span>
  <div class={["bubble", { expanded }]}>
    <span class="visually-hidden">You:</span>
    {#if expanded}<PlainText {text} label="Whole message" />{:else}<p class="verbatim">
        {start}{clipped ? "…" : ""}
      </p>{/if}
    {#if attachments.length > 0}
      <div class="files line wrap">
        {#each attachments as attachment, index (index)}
          {#if attachment.type === "stored"}<AttachmentChip {sessionId} {attachment} />
          {:else}<code class="muted truncate">
              <FileLink location={{ path: attachment.path, line: null }}>{pathEnd(attachment.path)}</FileLink>
            </code>{/if}
        {/each}
      </div>
    {/if}
    {#if clipped}
      <Button variant="quiet" aria-expanded={expanded} onclick={ontoggle}>{expanded ? "Show less" : "Show all"}</Button>
    {/if}
  </div>
</div>

<style>
  .user {
    display: flex;
    align-items: end;
    justify-content: end;
    gap: 6px;
    padding-block: 10px 8px;
  }
  .bubble {
    max-width: 85%;
    padding: 8px 14px;
    border-radius: 12px;
    background: var(--bg-raised);
    font-size: 14px;
    line-height: 22px;
  }
  .files {
    padding-block: 4px;
  }
  .expanded {
    flex: 1;
    padding: 4px;
  }
  .copy {
    display: flex;
    margin-bottom: 6px;
  }
  .user:not(:hover, :focus-within) .copy {
    opacity: 0;
  }
</style>
