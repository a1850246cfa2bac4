<!-- @component What agents need of this machine. The rest of the screen never waits for it. -->
<script lang="ts">
  import { call, type Finding } from "../api";
  import Badge from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import { Attempt } from "./attempt.svelte";
  import Failure from "./Failure.svelte";
  import Row from "./Row.svelte";
  import Section from "./Section.svelte";

  let { onlyProblems = false }: { onlyProblems?: boolean } = $props();
  const checking = new Attempt();
  let findings = $state.raw<Finding[]>([]);
  const shown = $derived(findings.filter(({ ok }) => !(ok && onlyProblems)));

  const check = () => checking.run(async () => (findings = await call("check_system", {})));
  void check();
</script>

{#if !onlyProblems || shown.length || checking.problem}
  <Section title="This machine">
    {#snippet actions()}
      <Button variant="quiet" disabled={checking.busy} onclick={check}>
        {checking.busy ? "Checking…" : "Check again"}
      </Button>
    {/snippet}
    <Failure problem={checking.problem} />
    {#if shown.length}
      <ul class="card">
        {#each shown as { name, ok, text } (name)}
          <Row {name} description={ok ? null : text}>
            {#snippet badges()}<Badge
                text={ok ? "Found" : "Needs attention"}
                tone={ok ? "success" : "warning"}
              />{/snippet}
            {#if ok}<span class="muted mono truncate">{text}</span>{/if}
          </Row>
        {/each}
      </ul>
    {/if}
  </Section>
{/if}
