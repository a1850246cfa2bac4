<!-- @component One piece of Markdown. -->
<script lang="ts">
  import { keepingUnchanged } from "../virtual/unchanged";
  import { lex } from "./lex";
  import Tokens from "./Tokens.svelte";

  let { text }: { text: string } = $props();

  // The extra step keeps an unchanged text from being lexed again when its row changes.
  const source = $derived(text);
  const steady = keepingUnchanged<ReturnType<typeof lex>>();
  const tokens = $derived(steady(lex(source)));
</script>

<div class="prose"><Tokens {tokens} /></div>

<style>
  .prose {
    overflow-wrap: anywhere;
  }
  .prose :global {
    :where(p, ul, ol, blockquote, hr, .table, .fence):where(:not(:first-child)) {
      margin-top: 10px;
    }
    :is(h2, h3, h4, h5, h6) {
      font-size: inherit;
      font-weight: 600;
    }
    :is(h2, h3, h4, h5, h6):not(:first-child) {
      margin-top: 18px;
    }
    h2 {
      font-size: 18px;
      line-height: 26px;
    }
    h3 {
      font-size: 16px;
      line-height: 24px;
    }
    strong,
    th {
      font-weight: 600;
    }
    :is(ul, ol) {
      padding-left: 26px;
      list-style: revert;
    }
    li + li,
    li > :is(ul, ol) {
      margin-top: 3px;
    }
    li::marker {
      color: var(--text-muted);
    }
    .task {
      list-style: none;
    }
    .task input {
      margin: 0 7px 0 -20px;
      vertical-align: -2px;
    }
    code {
      padding: 1px 5px;
      border-radius: 4px;
      background: var(--bg-raised);
      font-size: 0.88em;
      line-height: 1;
    }
    blockquote {
      padding-left: 12px;
      border-left: 2px solid var(--border-strong);
      color: var(--text-muted);
    }
    hr {
      border: 0;
      border-top: 1px solid var(--border);
    }
    .table {
      overflow-x: auto;
    }
    table {
      border-collapse: collapse;
      font-size: 13px;
      overflow-wrap: normal;
    }
    :is(th, td) {
      padding: 5px 16px 5px 0;
      border-bottom: 1px solid var(--border);
      text-align: start;
      vertical-align: top;
    }
    th {
      border-color: var(--border-strong);
    }
  }
</style>
