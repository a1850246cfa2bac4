import { Lexer, type MarkedToken } from "marked";

export function lex(text: string): MarkedToken[] {
  try {
    return new Lexer({ gfm: true, breaks: true }).lex(text) as MarkedToken[];
  } catch (error) {
    // Thousands of nested quotes overflow the stack. The text is still shown.
    console.warn("Markdown is shown as plain text", error);
    return [{ type: "html", raw: text, text, block: true, pre: false }];
  }
}

/** Resolves `&amp;` and its kind. Only the entity itself reaches the parser, so no markup can. */
export function decodeEntities(text: string): string {
  return text.replace(
    /&(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,31});/gi,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, "text/html").body.textContent ?? entity,
  );
}
