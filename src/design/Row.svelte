<!-- @component One entry of a list in a card: what it is on the left, what can be done with it on the right. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { ApiError } from "../api";
  import Failure from "./Failure.svelte";

  interface Props {
    name: string;
    description?: string | null;
    /** A command, a path or an address. */
    code?: string | null;
    problem?: ApiError | null;
    badges?: Snippet;
    children?: Snippet;
  }

  let { name, description, code, problem = null, badges, children }: Props = $props();
</script>

<li class="stack" aria-label={name}>
  <div class="line wrap">
    <div class="about grow">
      <div class="line wrap"><strong class="verbatim">{name}</strong>{@render badges?.()}</div>
      {#if description}<p class="muted small verbatim">{description}</p>{/if}
      {#if code}<p class="muted mono truncate" title={code}>{code}</p>{/if}
    </div>
    {@render children?.()}
  </div>
  <Failure {problem} />
</li>

<style>
  li {
    padding: 10px 14px;
  }
  li:not(:first-child) {
    border-top: 1px solid var(--border);
  }
  .about {
    flex-basis: 200px;
  }
  strong {
    font-weight: 600;
  }
</style>
