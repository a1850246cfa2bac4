<!-- @component A draft's box, with its attachments, `@` files, `/` commands and history. Its children are the controls. -->
<script lang="ts">
  import Paperclip from "@lucide/svelte/icons/paperclip";
  import { onMount, untrack, type Snippet } from "svelte";
  import type { SlashCommand } from "../api";
  import AttachmentChip from "../attachments/AttachmentChip.svelte";
  import DropZone from "../attachments/DropZone.svelte";
  import { LIMIT, pastedFiles } from "../attachments/upload";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import Listbox, { optionId, stepped } from "../design/Listbox.svelte";
  import { report } from "../design/toasts.svelte";
  import { offer } from "../palette/commands.svelte";
  import { KEYS } from "../palette/shortcuts";
  import type { Draft } from "./draft.svelte";
  import { History } from "./history";
  import MessageBox from "./MessageBox.svelte";
  import { commandSuggestions, FileSuggestions, type Suggestion } from "./suggestions.svelte";
  import { triggerAt } from "./trigger";

  interface Props {
    draft: Draft;
    cwd: string;
    commands?: SlashCommand[];
    placeholder: string;
    rows?: number;
    onenter: (event: KeyboardEvent) => void;
    children: Snippet;
  }

  let { draft, cwd, commands = [], placeholder, rows, onenter, children }: Props = $props();

  const listId = $props.id();
  const history = untrack(() => new History(draft));
  const files = untrack(() => new FileSuggestions(draft.sessionId));
  let textarea = $state<HTMLTextAreaElement>();
  let picker: HTMLInputElement;
  /** Suggestions are for the text as it was last typed. Null once they are dismissed. */
  let typed = $state.raw<{ text: string; caret: number } | null>(null);
  let active = $state(0);

  const folder = $derived(cwd);
  const trigger = $derived(typed?.text === draft.text ? triggerAt(typed.text, typed.caret) : null);
  const items = $derived(
    trigger?.sign === "/" ? commandSuggestions(commands, trigger.query) : trigger ? files.items : [],
  );
  const suggesting = $derived(items.length > 0 || trigger?.sign === "@");

  $effect.pre(() => files.follow(folder, trigger));

  export function focus() {
    textarea?.focus();
  }

  const restore = () => draft.restore().catch(console.warn);
  onMount(() => void restore());
  offer(() => [
    { label: "Write a message", keys: KEYS.message, select: focus },
    { label: "Attach files…", icon: Paperclip, select: () => picker.click() },
  ]);

  function accept({ text, path }: Suggestion) {
    if (!trigger || !textarea) return;
    textarea.setRangeText(text, trigger.start, trigger.end, "end");
    draft.text = textarea.value;
    if (path) draft.mention(path);
    typed = null;
  }

  /** Says whether the suggestions took the key. */
  function suggestionKey(event: KeyboardEvent): boolean {
    const next = stepped(event, active, items.length);
    const choice = items[active];
    const confirms = event.key === "Tab" || event.key === "Enter";
    // A command that has been typed out in full is sent by the first Enter.
    const complete = event.key === "Enter" && trigger?.sign === "/" && choice?.text.trim() === draft.text;
    if (event.key === "Escape") typed = null;
    else if (next !== null) active = next;
    else if (confirms && choice && !complete) void files.settled.then(() => items[active] && accept(items[active]!));
    else return false;
    return true;
  }

  function historyKey({ key }: KeyboardEvent): boolean {
    const [text, caret] = [draft.text, textarea?.selectionStart ?? 0];
    const older = key === "ArrowUp" && (text === "" || (history.isShowing && !text.slice(0, caret).includes("\n")));
    const newer = key === "ArrowDown" && history.isShowing && !text.includes("\n", caret);
    if (older || newer) history.step(older ? 1 : -1).catch(report);
    return older || newer;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    if (suggesting ? suggestionKey(event) : historyKey(event)) event.preventDefault();
    else if (/^(Arrow|Home|End|Page)/.test(event.key)) typed = null;
  }

  /** Both change in one step. Between two, the suggestions would close, and open again with a new listing. */
  function type(text: string) {
    draft.text = text;
    typed = { text, caret: textarea?.selectionStart ?? text.length };
    active = 0;
  }

  async function attach(chosen: File[] | Promise<File[]>) {
    focus();
    await draft.attach(await chosen);
  }

  function onpaste(event: ClipboardEvent) {
    const pasted = event.clipboardData && pastedFiles(event.clipboardData);
    if (!pasted) return;
    event.preventDefault();
    attach(pasted).catch(report);
  }
</script>

<svelte:window onfocus={restore} onblur={() => draft.save()} onpagehide={() => draft.save()} />
<DropZone ondrop={attach} />

<div class="draft">
  {#if suggesting}
    <div class="suggestions">
      <Listbox id={listId} label={trigger?.sign === "/" ? "Commands" : "Files"} {items} {active} onchoose={accept}>
        {#snippet children({ label, detail })}
          <span class="name truncate">{label}</span>
          <span class="muted small truncate grow">{detail}</span>
        {/snippet}
      </Listbox>
      <p class="muted" role="status">{items.length === 0 ? files.note : ""}</p>
    </div>
  {/if}
  <MessageBox
    bind:textarea
    bind:text={() => draft.text, type}
    {placeholder}
    {rows}
    {onenter}
    {onkeydown}
    {onpaste}
    onblur={() => (typed = null)}
    onpointerdown={() => (typed = null)}
    aria-autocomplete="list"
    aria-controls={items.length > 0 ? listId : undefined}
    aria-activedescendant={items.length > 0 ? optionId(listId, active) : undefined}
  >
    {#snippet above()}
      {#if draft.uploads.length + draft.uploading.length > 0}
        <ul class="above line wrap" aria-label="Attachments">
          {#each draft.uploads as attachment (attachment.id)}
            <li>
              <AttachmentChip
                sessionId={draft.sessionId}
                {attachment}
                onremove={() => {
                  draft.detach(attachment.id).catch(report);
                  focus();
                }}
              />
            </li>
          {/each}
          {#each draft.uploading as file (file)}<li class="muted small truncate">Attaching {file.name}…</li>{/each}
        </ul>
      {/if}
      {#if draft.problem}
        <div class="above"><Callout message={draft.problem.message} detail={draft.problem.detail} /></div>
      {/if}
    {/snippet}
    <Button
      variant="quiet"
      icon={Paperclip}
      label="Attach files"
      title="Attach images or files, up to {LIMIT} each"
      onclick={() => picker.click()}
    />
    {@render children()}
  </MessageBox>
  <input
    bind:this={picker}
    type="file"
    multiple
    hidden
    onchange={() => {
      void attach([...(picker.files ?? [])]);
      picker.value = "";
    }}
  />
</div>

<style>
  .draft {
    position: relative;
    flex: none;
  }
  .suggestions {
    position: absolute;
    z-index: 2;
    bottom: calc(100% + 6px);
    display: flex;
    flex-direction: column;
    width: 100%;
    max-height: min(250px, 36vh);
    padding: 4px;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-card);
    background: var(--bg-field);
    box-shadow: var(--shadow);
  }
  .suggestions p:not(:empty) {
    padding: 5px 10px;
  }
  .name {
    max-width: 70%;
  }
  .above {
    max-height: 24vh;
    padding: 10px 10px 0;
    overflow-y: auto;
  }
  li {
    max-width: 100%;
  }
</style>
