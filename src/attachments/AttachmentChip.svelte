<!-- @component An upload: its name, size and thumbnail, and all of it on a click. -->
<script lang="ts">
  import FileText from "@lucide/svelte/icons/file-text";
  import X from "@lucide/svelte/icons/x";
  import { toProblem, type Attachment, type SessionId } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import Dialog from "../design/Dialog.svelte";
  import { bytes } from "../format/amounts";
  import PlainText from "../virtual/PlainText.svelte";
  import { callFor } from "../machines/chosen.svelte";
  import { fromBase64 } from "./upload";

  interface Props {
    sessionId: SessionId | null;
    attachment: Attachment & { type: "stored" };
    onremove?: () => void;
  }

  let { sessionId, attachment, onremove }: Props = $props();

  let open = $state(false);
  const { id, name, mimeType, size } = $derived(attachment);
  const isImage = $derived(/^image\/(png|jpeg|gif|webp|bmp|avif)$/.test(mimeType));
  // Read only when something draws it.
  const data = $derived(callFor("read_attachment", { sessionId, id, name }));

  function textOf(base64: string): string | null {
    const content = fromBase64(base64);
    return content.includes(0) ? null : new TextDecoder().decode(content);
  }
</script>

<div class="chip line">
  <button type="button" class="line" aria-haspopup="dialog" title={name} onclick={() => (open = true)}>
    <span class="thumbnail muted">
      {#if isImage}
        {#await data then base64}<img src="data:{mimeType};base64,{base64}" alt="" />{:catch}?{/await}
      {:else}
        <FileText size={16} aria-hidden="true" />
      {/if}
    </span>
    <span class="words small"><span class="truncate">{name}</span> <span class="muted">{bytes(size)}</span></span>
  </button>
  {#if onremove}<Button variant="quiet" icon={X} label="Remove {name}" onclick={onremove} />{/if}
</div>

{#if open}
  <Dialog title={name} wide onclose={() => (open = false)}>
    {#await data}
      <p class="muted">Reading…</p>
    {:then base64}
      {const text = $derived(isImage ? null : textOf(base64))}
      {#if isImage}<img class="whole" src="data:{mimeType};base64,{base64}" alt={name} />
      {:else if text !== null}<div class="card"><PlainText {text} label="Contents" /></div>
      {:else}<p class="muted">There is no preview for this kind of file. The agent gets its path.</p>{/if}
    {:catch thrown}
      <Callout message={toProblem(thrown).message} />
    {/await}
  </Dialog>
{/if}

<style>
  .chip {
    gap: 0;
    width: fit-content;
    max-width: min(260px, 100%);
    padding: 4px;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--bg-card);
  }
  button {
    min-width: 0;
    padding-right: 6px;
    border-radius: 5px;
  }
  .thumbnail {
    display: grid;
    flex: none;
    place-items: center;
    width: 40px;
    height: 40px;
    overflow: hidden;
    border-radius: 5px;
    background: var(--bg-hover);
  }
  .thumbnail img {
    width: 40px;
    height: 40px;
    object-fit: cover;
  }
  .words {
    display: grid;
    line-height: 17px;
  }
  .whole {
    align-self: center;
    max-width: 100%;
  }
</style>
