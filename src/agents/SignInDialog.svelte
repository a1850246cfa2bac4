<!-- @component Signs in with one of the agent's own methods. Closing it ends a sign-in under way. -->
<script lang="ts">
  import { onDestroy, untrack } from "svelte";
  import type { AgentCheck, AgentId, SignInMethod } from "../api";
  import { Attempt } from "../design/attempt.svelte";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import Failure from "../design/Failure.svelte";
  import Row from "../design/Row.svelte";
  import { report } from "../design/toasts.svelte";
  import { isCancelledJob, setupHere } from "./setup.svelte";
  import Terminal from "./Terminal.svelte";

  interface Props {
    id: AgentId;
    name: string;
    /** Saves starting the agent again to ask for its methods. */
    known?: AgentCheck | null;
    onclose: () => void;
    ondone: () => void;
  }

  let { id, name, known, onclose, ondone }: Props = $props();
  const setup = setupHere();
  const [asking, signingIn] = [new Attempt(), new Attempt(isCancelledJob)];
  let methods = $state.raw(untrack(() => known?.methods));
  let chosen = $state.raw<SignInMethod | null>(null);
  let key = $state("");
  const job = $derived(setup.job(id));

  if (!untrack(() => methods)) void asking.read(async () => ({ methods } = await setup.call("check_agent", { id })));

  function choose(method: SignInMethod) {
    chosen = method;
    signingIn.problem = null;
    if (method.kind.type !== "key") void signIn(method);
  }

  async function signIn(method: SignInMethod) {
    const params = { id, method: method.id, key: method.kind.type === "key" ? key : null };
    if (await signingIn.run(() => setup.call("sign_in_agent", params))) {
      ondone();
      onclose();
    } else if (method.kind.type !== "key") chosen = null;
  }

  const cancel = () => setup.call("cancel_agent_job", { id }).catch(report);
  onDestroy(() => signingIn.busy && cancel());
</script>

<svelte:window onpagehide={() => signingIn.busy && cancel()} />

<Dialog title="Sign in to {name}" wide={chosen?.kind.type === "terminal"} {onclose}>
  {#if chosen?.kind.type === "key"}
    {const method = $derived(chosen)}
    <form
      class="stack"
      onsubmit={(event) => {
        event.preventDefault();
        void signIn(method);
      }}
    >
      <label class="stack">
        {chosen.name}
        <input type="password" required autocomplete="off" bind:value={key} {@attach (input) => input.focus()} />
      </label>
      <p class="muted small">Kept in the system keychain, and given to {name} as {chosen.kind.variable}.</p>
      {#if chosen.description}<p class="muted small verbatim">{chosen.description}</p>{/if}
      <div class="line">
        <Button variant="primary" type="submit" disabled={signingIn.busy}>
          {signingIn.busy ? "Saving…" : "Save key"}
        </Button>
        <Button variant="quiet" disabled={signingIn.busy} onclick={() => (chosen = null)}>Back</Button>
      </div>
    </form>
  {:else if job?.type === "signing_in" || chosen}
    {#if job?.type === "signing_in" && job.terminal}
      <Terminal {id} lines={job.terminal} />
    {:else}
      <p role="status">Waiting for {name}. If it opens your browser, finish signing in there.</p>
    {/if}
    <div class="line"><Button onclick={cancel}>Cancel sign-in</Button></div>
  {:else if methods?.length}
    <ul class="card">
      {#each methods as method (method.id)}
        <Row name={method.name} description={method.description}>
          <Button label="Continue with {method.name}" onclick={() => choose(method)}>Continue</Button>
        </Row>
      {/each}
    </ul>
  {:else if methods}
    <p>{name} offers no way to sign in from here. Sign in with its own command, then try again.</p>
  {:else if asking.busy}
    <p class="muted" role="status">Asking {name} how to sign in…</p>
  {/if}
  <Failure problem={signingIn.problem ?? asking.problem} />
</Dialog>
