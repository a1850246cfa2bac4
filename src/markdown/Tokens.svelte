<!-- @component Draws Markdown tokens as elements. HTML stays text, and an image is only a link to it. -->
<script lang="ts">
  import type { MarkedToken, Token, Tokens } from "marked";
  import CodeBlock from "../code/CodeBlock.svelte";
  import Link from "../design/Link.svelte";
  import FileLink from "../editor/FileLink.svelte";
  import { locationIn } from "../editor/locations";
  import { decodeEntities } from "./lex";

  let { tokens: root }: { tokens: Token[] } = $props();

  const DEEPEST = 16;
</script>

{#snippet cells(row: Tokens.TableCell[], depth: number)}
  <tr>
    {#each row as cell, index (index)}
      <svelte:element this={cell.header ? "th" : "td"} style:text-align={cell.align}>
        {@render draw(cell.tokens, depth)}
      </svelte:element>
    {/each}
  </tr>
{/snippet}

{#snippet items(list: Tokens.List, depth: number)}
  {#each list.items as item, index (index)}
    <li class={{ task: item.task }}>{@render draw(item.tokens, depth)}</li>
  {/each}
{/snippet}

{#snippet draw(tokens: Token[], depth: number, inLink = false)}
  {#each tokens as MarkedToken[] as token, index (index)}
    {#if depth > DEEPEST}
      {token.raw}
    {:else if token.type === "text"}
      {#if token.tokens}{@render draw(token.tokens, depth + 1)}{:else}{decodeEntities(token.raw)}{/if}
    {:else if token.type === "paragraph"}
      <p>{@render draw(token.tokens, depth + 1)}</p>
    {:else if token.type === "codespan"}
      <code><FileLink location={inLink ? null : locationIn(token.text)}>{token.text}</FileLink></code>
    {:else if token.type === "strong" || token.type === "em" || token.type === "del" || token.type === "blockquote"}
      <svelte:element this={token.type}>{@render draw(token.tokens, depth + 1, inLink)}</svelte:element>
    {:else if token.type === "heading"}
      <svelte:element this={`h${Math.min(6, token.depth + 1)}`}>{@render draw(token.tokens, depth + 1)}</svelte:element>
    {:else if token.type === "list" && token.ordered}
      <ol start={Number(token.start)}>{@render items(token, depth + 1)}</ol>
    {:else if token.type === "list"}
      <ul>{@render items(token, depth + 1)}</ul>
    {:else if token.type === "checkbox"}
      <input type="checkbox" checked={token.checked} disabled aria-label={token.checked ? "Done" : "Not done"} />
    {:else if token.type === "link" && locationIn(token.href)}
      <FileLink location={locationIn(token.href)}>{@render draw(token.tokens, depth + 1, true)}</FileLink>
    {:else if token.type === "link"}
      <Link href={token.href}>{@render draw(token.tokens, depth + 1, true)}</Link>
    {:else if token.type === "image"}
      <Link href={token.href}>Image: {token.text || token.href}</Link>
    {:else if token.type === "code"}
      <div class="fence"><CodeBlock text={token.text} language={token.lang ?? ""} /></div>
    {:else if token.type === "table"}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div class="table" tabindex="0" role="group" aria-label="Table">
        <table>
          <thead>{@render cells(token.header, depth + 1)}</thead>
          <tbody>
            {#each token.rows as row, index (index)}{@render cells(row, depth + 1)}{/each}
          </tbody>
        </table>
      </div>
    {:else if token.type === "br"}
      <br />
    {:else if token.type === "hr"}
      <hr />
    {:else if token.type === "escape"}
      {token.text}
    {:else if token.type === "def" || (token.type === "html" && token.block)}
      <p class="verbatim">{token.raw.trimEnd()}</p>
    {:else if token.type !== "space"}
      {token.raw}
    {/if}
  {/each}
{/snippet}

{@render draw(root, 0)}
