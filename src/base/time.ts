/** Now, as Kubernetes writes a `Time`. */
export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+Z$/, 'Z');
}

/** Now, as Kubernetes writes a `MicroTime`. */
export function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}
