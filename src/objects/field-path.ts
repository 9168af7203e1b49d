/** A field name, a list index, or the list item that has the given keys. */
export type PathStep = string | number | Readonly<Record<string, unknown>>;

export type FieldPath = readonly PathStep[];

/** Writes a path for people: `spec.containers[name=web].ports[0]`, `metadata.labels["a.b/c"]`. */
export function formatPath(path: FieldPath): string {
  return path.map(formatStep).join('').replace(/^\./, '');
}

function formatStep(step: PathStep): string {
  if (typeof step === 'number') return `[${step}]`;
  if (typeof step === 'string') return /^[\w$-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  const keys = Object.entries(step).map(([name, value]) => `${name}=${String(value)}`);
  return `[${keys.join(',')}]`;
}
