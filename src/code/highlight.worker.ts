import { createCssVariablesTheme, createHighlighterCoreSync } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import type { Job, Run } from "./highlight";
import { findLanguage } from "./languages";

// Colours are variables, so one result serves the light theme and the dark.
const theme = createCssVariablesTheme({ name: "holdfast", variablePrefix: "--code-" });
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

async function highlight({ text, language }: Job): Promise<Run[][]> {
  const found = findLanguage(language);
  if (!found) return [];
  if (!highlighter.getLoadedLanguages().includes(found.name)) await highlighter.loadLanguage(found.load);
  return highlighter
    .codeToTokensBase(text, {
      lang: found.name,
      theme: "holdfast",
      tokenizeMaxLineLength: 1000,
      tokenizeTimeLimit: 3000,
    })
    .map((line) => line.map(({ content, color }) => ({ text: content, color })));
}

onmessage = async ({ data }: MessageEvent<Job>) => {
  try {
    postMessage(await highlight(data));
  } catch (error) {
    console.warn(`Code in ${data.language} is shown without colours`, error);
    postMessage([]);
  }
};
