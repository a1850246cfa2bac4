<!-- @component Opens Find on the transcript in front, by its key or for a search hit. -->
<script lang="ts">
  import TextSearch from "@lucide/svelte/icons/text-search";
  import { tick } from "svelte";
  import type { RowId } from "../api";
  import { currentRoute } from "../app/route";
  import { offer } from "../palette/commands.svelte";
  import { KEYS } from "../palette/shortcuts";
  import type { Transcript } from "../transcript/transcript.svelte";
  import { sought } from "./find.svelte";
  import FindBar from "./FindBar.svelte";

  let { transcript, region }: { transcript: Transcript; region: HTMLElement } = $props();

  let open = $state(false);
  let bar = $state<FindBar>();
  let opener: Element | null = null;

  const route = $derived(currentRoute());
  const inFront = $derived(route.screen === "session" && route.helper === transcript.helper);

  async function start(text: string, row: RowId | null) {
    if (!open) opener = document.activeElement;
    open = true;
    await tick();
    bar?.start(text, row);
  }

  function close() {
    open = false;
    (opener instanceof HTMLElement && opener.isConnected && opener !== document.body ? opener : region).focus();
  }

  function onkeydown(event: KeyboardEvent) {
    if (!bar || event.key !== "Escape" || event.defaultPrevented) return;
    if (document.querySelector("dialog[open], :popover-open")) return;
    event.preventDefault();
    close();
  }

  const selected = () => getSelection()?.toString().trim().split("\n")[0]?.slice(0, 200) ?? "";
  const find = {
    label: "Find in the session",
    icon: TextSearch,
    keys: KEYS.find,
    select: () => start(selected(), null),
  };
  offer(() => (inFront ? [find] : []));

  $effect(() => {
    const { hit } = sought;
    if (!transcript.loaded || !inFront || hit?.sessionId !== transcript.sessionId || hit.helper !== transcript.helper)
      return;
    sought.hit = null;
    void start(hit.excerpt.matched, hit.row);
  });
</script>

<svelte:document {onkeydown} />

{#if open && inFront}<FindBar bind:this={bar} {transcript} {region} onclose={close} />{/if}
