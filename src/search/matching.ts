/** Without case and accents, as the host compares text. */
export const fold = (text: string) =>
  text
    .normalize("NFD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replaceAll("ς", "σ");

/** The start and end of each place in the text at which the phrase occurs. */
export function occurrences(text: string, phrase: string): [number, number][] {
  const wanted = fold(phrase);
  const found: [number, number][] = [];
  if (wanted === "" || !fold(text).includes(wanted)) return found;
  let folded = "";
  /** For each unit of the folded text, where its character starts. */
  const sources: number[] = [];
  let source = 0;
  for (const character of text) {
    folded += character < "\x80" ? character.toLowerCase() : fold(character);
    while (sources.length < folded.length) sources.push(source);
    source += character.length;
  }
  for (let at = folded.indexOf(wanted); at >= 0; at = folded.indexOf(wanted, at + wanted.length)) {
    found.push([sources[at]!, sources[at + wanted.length] ?? text.length]);
  }
  return found;
}

/** The items whose words contain every word of the query, with those that begin with it first. */
export function fittest<T>(items: T[], query: string, words: (item: T) => string): T[] {
  const wanted = fold(query).trim();
  const terms = wanted.split(/\s+/);
  const named = items.map((item) => ({ item, name: fold(words(item)) }));
  const rank = (name: string) => (name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2);
  const fitting = named.filter(({ name }) => terms.every((term) => name.includes(term)));
  return fitting.sort((a, b) => rank(a.name) - rank(b.name)).map(({ item }) => item);
}
