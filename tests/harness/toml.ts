const isTable = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Tables of strings, numbers, booleans and lists of those, whose JSON is also TOML. */
export function toml(table: object, path: string[] = []): string {
  const key = (name: string) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name));
  const entries = Object.entries(table).filter(([, value]) => value !== undefined);
  return [
    path.length ? `\n[${path.map(key).join(".")}]\n` : "",
    ...entries
      .filter(([, value]) => !isTable(value))
      .map(([name, value]) => `${key(name)} = ${JSON.stringify(value)}\n`),
    ...entries.filter(([, value]) => isTable(value)).map(([name, value]) => toml(value, [...path, name])),
  ].join("");
}

export function merged(base: object, changes: object): object {
  const result = { ...base };
  for (const [name, value] of Object.entries(changes)) {
    result[name] = isTable(value) && isTable(base[name]) ? merged(base[name], value) : value;
  }
  return result;
}
