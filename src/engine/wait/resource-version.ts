/**
 * Whether one resourceVersion of an object is at least as new as another. `undefined` if that cannot be told: only an
 * aggregated API server may use versions that are not decimal numbers.
 */
export function isAtLeast(version: string, other: string): boolean | undefined {
  if (version === other) return true;
  return /^\d+$/.test(version) && /^\d+$/.test(other) ? BigInt(version) > BigInt(other) : undefined;
}
