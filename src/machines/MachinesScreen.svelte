<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import Screen from "../app/Screen.svelte";
  import Button from "../design/Button.svelte";
  import Empty from "../design/Empty.svelte";
  import Section from "../design/Section.svelte";
  import AddDialog from "./AddDialog.svelte";
  import MachineRow from "./MachineRow.svelte";
  import { machines } from "./machines.svelte";

  let adding = $state(false);
</script>

<Screen title="Machines">
  {#if machines.list?.length}
    <Section title="Your other machines">
      {#snippet actions()}<Button icon={Plus} onclick={() => (adding = true)}>Add a machine</Button>{/snippet}
      <ul class="card">
        {#each machines.list as machine (machine.name)}<MachineRow {machine} />{/each}
      </ul>
      <p class="muted small">
        Their sessions go on while this machine sleeps. A copy of each is kept here, to read and search without a link.
      </p>
    </Section>
  {:else if machines.list}
    <Empty
      title="Run sessions on a machine that stays on"
      text="Start work on a server, shut the laptop, and find the result in the morning. It goes over your own SSH."
    >
      <Button variant="primary" icon={Plus} onclick={() => (adding = true)}>Add a machine</Button>
    </Empty>
  {/if}
</Screen>

{#if adding}<AddDialog onclose={() => (adding = false)} />{/if}
