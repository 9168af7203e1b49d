/** The secret values of the model. Each holds one marker, and says which variable it is and how often that was rotated. */

const MARKER = 'marker-of-a-secret';
const VALUE = new RegExp(`${MARKER}-([A-Z]+)-(\\d{3})`, 'g');

/** The marker as it is, and what base64 makes of it at each of the three offsets. */
const FORMS = [MARKER, ...['', '.', '..'].map((before) => btoa(before + MARKER).slice(4, -4))];

export const VARIABLES = ['PASSWORD', 'TOKEN'];

export function secretValue(variable, generation) {
  return `${MARKER}-${variable}-${String(generation).padStart(3, '0')}`;
}

/** The part of a text around a secret value, if the text has one. */
export function leakIn(text) {
  const at = FORMS.map((form) => text.indexOf(form)).find((index) => index >= 0);
  return at === undefined ? undefined : text.slice(Math.max(at - 300, 0), at + 100);
}

/** The same content with `<VARIABLE>` in place of each secret value. */
export function withoutGenerations(content) {
  return JSON.parse(JSON.stringify(content).replaceAll(VALUE, '<$1>'));
}

/** The generation of each variable that some content holds. */
export function generationsIn(content) {
  return Object.fromEntries([...JSON.stringify(content).matchAll(VALUE)].map(([, name, n]) => [name, Number(n)]));
}
