<script lang="ts">
  import Trash from "@lucide/svelte/icons/trash";
  import { isImeKey } from "../composer/ime";
  import Button from "../design/Button.svelte";
  import { samePlace, type Comments, type Place } from "./comments.svelte";

  let { comments, place }: { comments: Comments; place: Place } = $props();

  const saved = $derived(comments.at(place));
  const editing = $derived(comments.editing && samePlace(comments.editing, place) ? comments.editing : null);

  function onkeydown(event: KeyboardEvent) {
    if (isImeKey(event)) return;
    if (event.key === "Escape") comments.editing = null;
    else if (event.key === "Enter" && !event.shiftKey) comments.save();
    else return;
    event.preventDefault();
  }
</script>

{#if editing}
  <div class="comment stack">
    <textarea
      aria-label="Comment"
      rows="2"
      placeholder="What should change here?"
      bind:value={editing.text}
      {onkeydown}
      {@attach (box) => box.focus({ preventScroll: true })}></textarea>
    <div class="line actions">
      <Button variant="quiet" onclick={() => (comments.editing = null)}>Cancel</Button>
      <Button variant="primary" onclick={() => comments.save()}>Add to next message</Button>
    </div>
  </div>
{:else if saved}
  <div class="comment line">
    <button class="grow verbatim" title="Edit the comment" onclick={() => comments.edit(place)}>{saved.text}</button>
    <Button variant="quiet" icon={Trash} label="Delete the comment" onclick={() => comments.remove([saved])} />
  </div>
{/if}

<style>
  .comment {
    gap: 6px;
    margin: 6px 12px;
    padding: 6px 6px 6px 10px;
    border-left: 2px solid var(--accent);
    border-radius: var(--radius);
    background: var(--bg-raised);
    font: 13px/1.5 var(--font);
  }
  textarea {
    resize: vertical;
  }
  .actions {
    justify-content: end;
  }
</style>
