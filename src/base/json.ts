/** Like `JSON.stringify`, but writes a `bigint` as the exact integer. Input beyond 2^53 is held as one. */
export function toJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    const mark = `bigint-${crypto.randomUUID()}:`;
    const text = JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? mark + item : item), indent);
    return text.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}

/** JSON with sorted keys, so equal values give equal text. Stored digests depend on this form. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  const fields = value as Record<string, unknown>;
  let text = '';
  for (const name of Object.keys(fields).toSorted()) {
    if (fields[name] !== undefined) text += `${text && ','}${JSON.stringify(name)}:${canonicalJson(fields[name])}`;
  }
  return `{${text}}`;
}

/** Reads what `toJson` writes: an integer beyond 2^53 comes back as a `bigint`. */
export function parseExactJson(text: string): unknown {
  if (!/[:,[]-?\d{16}/.test(text)) return JSON.parse(text);
  const mark = `bigint-${crypto.randomUUID()}:`;
  const marked = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_, item: unknown) =>
    typeof item === 'string' && item.startsWith(mark) ? BigInt(item.slice(mark.length)) : item,
  );
}
