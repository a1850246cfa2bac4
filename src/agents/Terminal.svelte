<!-- @component The screen of a sign-in program. Its links can be opened, and keys go straight to it. -->
<script lang="ts">
  import { type AgentId, type OutputLine } from "../api";
  import Link from "../design/Link.svelte";
  import { report } from "../design/toasts.svelte";
  import { setupHere } from "./setup.svelte";

  let { id, lines }: { id: AgentId; lines: OutputLine[] } = $props();
  const setup = setupHere();
  const KEYS: Record<string, string> = {
    Enter: "\r",
    Backspace: "\x7f",
    ArrowUp: "\x1b[A",
    ArrowDown: "\x1b[B",
    ArrowRight: "\x1b[C",
    ArrowLeft: "\x1b[D",
  };
  const text = $derived(
    lines.map((line) => line.spans.map((span) => span.text).join("") + (line.open ? "" : "\n")).join(""),
  );
  /** Every second part is a link. */
  const parts = $derived(text.split(/(https?:\/\/\S+)/));

  // Requests may overtake each other, and keys must not.
  let sending: Promise<unknown> = Promise.resolve();
  function send(text: string) {
    sending = sending.then(() => setup.call("type_in_sign_in", { id, text })).catch(report);
  }

  function onkeydown(event: KeyboardEvent) {
    const code = KEYS[event.key];
    if (!code || event.isComposing) return;
    event.preventDefault();
    send(code);
  }

  function oninput(event: Event & { currentTarget: HTMLInputElement }) {
    if (event instanceof InputEvent && event.isComposing) return;
    if (event.currentTarget.value) send(event.currentTarget.value);
    event.currentTarget.value = "";
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="screen card" role="log" aria-label="Sign-in terminal" tabindex="0">
  <pre class="verbatim">{#each parts as part, index (index)}{#if index % 2}<Link href={part}>{part}</Link
        >{:else}{part}{/if}{/each}</pre>
</div>
<input
  aria-label="Terminal input"
  placeholder="Type or paste here. Enter and arrows work."
  autocomplete="off"
  spellcheck="false"
  {onkeydown}
  {oninput}
  oncompositionend={oninput}
  {@attach (input) => input.focus()}
/>

<style>
  .screen {
    /* Keeps the newest line in view. */
    display: flex;
    flex-direction: column-reverse;
    height: 260px;
    padding: 10px 14px;
    overflow-y: auto;
  }
  pre {
    flex: 1 0 auto;
  }
</style>
