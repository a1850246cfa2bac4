<!-- @component Says that the copy is drawn in place of the session, why, and how old it is. -->
<script lang="ts">
  import type { Remote } from "../api";
  import Callout from "../design/Callout.svelte";
  import { nowByMinute } from "../format/clock";
  import { age, moment } from "../format/time";
  import Mend from "./Mend.svelte";

  /** Opening a session takes a round trip, and that is no news. */
  const QUIET_MS = 700;

  let { remote }: { remote: Remote } = $props();
  const { machine, state: standing, cause, copiedAt } = $derived(remote);
  let isSlow = $state(false);

  $effect(() => {
    const timer = setTimeout(() => (isSlow = true), QUIET_MS);
    return () => clearTimeout(timer);
  });

  const copy = $derived.by(() => {
    if (copiedAt === null) return "The session could not be read, and this machine has no copy of it.";
    const old = age(nowByMinute() - copiedAt);
    return `This is a copy from ${old === "now" ? "moments" : old} ago (${moment(copiedAt, nowByMinute())}).`;
  });
  const next = $derived(standing === "lost" ? "It is read-only." : `What you send is kept until ${machine} is back.`);
</script>

{#if standing !== "connecting" || isSlow}
  <section aria-label="Copy">
    <!-- Not an alert, which would be read out again each minute. -->
    <Callout level={standing === "down" ? "warning" : "info"} message={`${cause}\n${copy} ${next}`} announce={false}>
      {#if standing === "down"}<div class="line wrap"><Mend name={machine} /></div>{/if}
    </Callout>
    <p class="visually-hidden" role="status">{cause}</p>
  </section>
{/if}
