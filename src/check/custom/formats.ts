/** The string formats that the API server validates in a CRD's schema. It ignores any other format. */

import { isBase64, isRequestUri, isUuid } from '../../formats/encodings.js';
import { isDate, isGoDuration } from '../../formats/go-time.js';
import { parseAddress, parseNetwork } from '../../formats/ip.js';
import { isDnsLabel, isSubdomain } from '../../formats/names.js';

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)$/.test(time);
}

function isHostname(text: string): boolean {
  const parts = text.split('.');
  if (text.length > 255 || parts.some((part) => part.length > 63)) return false;
  // In a name with no dot, the server takes a hyphen only as the second character.
  if (parts.length === 1) return /^[\p{L}\p{S}\d]-?[\p{L}\p{S}\d]*$/u.test(text);
  return parts.every((part) => /^(?!-)[\p{L}\p{S}\d-]+(?<!-)$/u.test(part)) && /^\p{L}{2,}$/u.test(parts.at(-1) ?? '');
}

function uuidOf(version: number): (text: string) => boolean {
  return (text) => isUuid(text) && text.replaceAll('-', '')[12] === String(version);
}

const FORMATS = new Map<string, (text: string) => boolean>(
  Object.entries({
    byte: (text: string) => text !== '' && !/[\r\n]/.test(text) && isBase64(text),
    date: isDate,
    datetime: isDateTime,
    duration: (text: string) =>
      isGoDuration(text) ||
      /\d\s*(?:(?:ns|[uµ]s|ms|s|m|hr?|d|wk?)(?![a-z])|nano|micro|milli|sec|min|hour|day|week)/i.test(text),
    uri: isRequestUri,
    email: (text: string) => /^(?:[^<>]*<[^\s@<>]+@[^\s@<>]+>|\s*[^\s@<>]+@[^\s@<>]+\s*)$/.test(text),
    hostname: isHostname,
    ipv4: (text: string) => parseAddress(text, true) !== undefined && text.includes('.'),
    ipv6: (text: string) => parseAddress(text) !== undefined && text.includes(':'),
    cidr: (text: string) => parseNetwork(text, true) !== undefined,
    mac: (text: string) => /^(?:[\da-f]{2}(?:[:-][\da-f]{2}){5,19}|[\da-f]{4}(?:\.[\da-f]{4}){2,9})$/i.test(text),
    uuid: isUuid,
    uuid3: uuidOf(3),
    uuid4: uuidOf(4),
    uuid5: uuidOf(5),
    bsonobjectid: (text: string) => /^[\da-f]{24}$/i.test(text),
    hexcolor: (text: string) => /^#?(?:[\da-f]{3}){1,2}$/i.test(text),
    k8sshortname: isDnsLabel,
    k8slongname: isSubdomain,
  }),
);

export function hasFormat(text: string, format: string, release: number): boolean {
  return (format.startsWith('k8s') && release < 34) || (FORMATS.get(format.replaceAll('-', ''))?.(text) ?? true);
}
