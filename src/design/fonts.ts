const FAMILIES = ["Inter Latin", "JetBrains Mono Latin"];
/** Over a slow link the page is drawn without them. */
const PATIENCE_MS = 300;

/** Text that is laid out before its font has come makes WebKitGTK search the system's fonts, which takes far longer. */
export function fontsLoaded(): Promise<unknown> {
  const loads = FAMILIES.map((family) => document.fonts.load(`1em "${family}"`).catch(console.warn));
  return Promise.race([Promise.all(loads), new Promise((resume) => setTimeout(resume, PATIENCE_MS))]);
}
