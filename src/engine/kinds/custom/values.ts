/** A CRD may give any field of its status any type, so each value is checked before use. */
import { type Fields, isFields } from '../../../objects/object.js';

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}

/** A generation, as a number or as text. Some operators put a hash in the same field, which is no generation. */
export function asGeneration(value: unknown): number | undefined {
  return typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : asNumber(value);
}

/** The objects in a list. */
export function asItems(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}
