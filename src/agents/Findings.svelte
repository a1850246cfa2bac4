<!-- @component What agents need of this machine. The rest of the screen never waits for it. -->
<script lang="ts">
  import { call, type Finding } from "../api";
  import { Attempt } from "../design/attempt.svelte";
  import Badge from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import Failure from "../design/Failure.svelte";
  import Row from "../design/Row.svelte";
  import Section from "../design/Section.svelte";

  let { onlyProblems = false }: { onlyProblems?: boolean } = $props();
  const checking = new Attempt();
  let findings = $state.raw<Finding[]>([]);
  const shown = $derived(findings.filter(({ ok }) => !(ok && onlyProblems)));

  const check = () => checking.read(async () => (findings = await call("check_system", {})));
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
