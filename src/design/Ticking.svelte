<!--
@component A clock's text. WebKit paints the whole window again when a text in the flow changes, so this one lies over a
blank of its size, which changes only when the clock gains a digit or a unit.
-->
<script lang="ts">
  let { text }: { text: string } = $props();
</script>

<span class="blank" data-shape={text.replace(/\d/g, "0")}><span class="text">{text}</span></span>

<style>
  .blank {
    position: relative;
    display: inline-block;
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }
  .blank::before {
    visibility: hidden;
    content: attr(data-shape);
  }
  .text {
    position: absolute;
    top: 0;
    left: 0;
  }
</style>
