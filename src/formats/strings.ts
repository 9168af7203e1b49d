/** Forms of text, read as Go's libraries read them. */

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d+)?(?:Z|[+-]\d\d:\d\d)$/;
const DURATION = /^[+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|[uµμ]s|ms|s|m|h))+)$/;
const NANOSECONDS: Record<string, number> = { ns: 1, ms: 1e6, s: 1e9, m: 6e10, h: 3.6e12 };

export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
}

export function isTimestamp(text: string): boolean {
  return isDate(TIMESTAMP.exec(text)?.[1] ?? '');
}

export function isGoDuration(text: string): boolean {
  return DURATION.test(text);
}

export function nanosecondsOf(duration: string): bigint {
  const parts = [...duration.matchAll(/([\d.]+)([^\d.]+)/g)].map(([, amount, unit = '']) =>
    BigInt(Math.round(Number(amount) * (NANOSECONDS[unit] ?? 1e3))),
  );
  return parts.reduce((sum, part) => sum + part, 0n) * (duration.startsWith('-') ? -1n : 1n);
}

export interface Address {
  bits: 32 | 128;
  value: bigint;
}

/** With `sloppy`, the parts of an IPv4 address may have leading zeros, as they may in the older fields of Kubernetes. */
export function parseAddress(text: string, sloppy = false): Address | undefined {
  if (!text.includes(':')) {
    const parts = text.split('.');
    const isValid =
      parts.length === 4 &&
      parts.every((part) => (sloppy ? /^\d+$/ : /^(?:0|[1-9]\d*)$/).test(part) && Number(part) < 256);
    return isValid
      ? { bits: 32, value: parts.reduce((sum, part) => sum * 256n + BigInt(Number(part)), 0n) }
      : undefined;
  }
  const tail = parseAddress(text.slice(text.lastIndexOf(':') + 1), sloppy);
  const plain = tail ? `${text.slice(0, text.lastIndexOf(':') + 1)}0:0` : text;
  const [left = [], right, ...more] = plain.split('::').map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - left.length - (right?.length ?? 0);
  if (more.length > 0 || (right ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...left, ...Array.from({ length: missing }, () => '0'), ...(right ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return {
    bits: 128,
    value: groups.reduce((sum, group) => (sum << 16n) + BigInt(`0x${group}`), 0n) + (tail?.value ?? 0n),
  };
}

export interface Network extends Address {
  prefix: number;
}

export function parseNetwork(text: string, sloppy = false): Network | undefined {
  const [, host = '', prefix] = /^(.*)\/(\d+)$/.exec(text) ?? [];
  const address = parseAddress(host, sloppy);
  return address && Number(prefix) <= address.bits ? { ...address, prefix: Number(prefix) } : undefined;
}

export function contains({ bits, value, prefix }: Network, address: Address): boolean {
  return bits === address.bits && value >> BigInt(bits - prefix) === address.value >> BigInt(bits - prefix);
}

const LABEL = '[a-z\\d](?:[a-z\\d-]*[a-z\\d])?';
const DNS_LABEL = new RegExp(`^${LABEL}$`);
const SUBDOMAIN = new RegExp(`^${LABEL}(?:\\.${LABEL})*$`);
const LABEL_VALUE = /^[A-Za-z\d](?:[\w.-]*[A-Za-z\d])?$/;

export function isDnsLabel(text: string): boolean {
  return text.length <= 63 && DNS_LABEL.test(text);
}

export function isSubdomain(text: string): boolean {
  return text.length <= 253 && SUBDOMAIN.test(text);
}

export function isLabelValue(text: string): boolean {
  return text === '' || (text.length <= 63 && LABEL_VALUE.test(text));
}

export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf('/');
  return (
    slash < text.length - 1 && isLabelValue(text.slice(slash + 1)) && (slash < 0 || isSubdomain(text.slice(0, slash)))
  );
}

export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text);
}

/** An absolute URL, or an absolute path. */
export function isRequestUri(text: string): boolean {
  const [, scheme, host = '', path = ''] =
    /^(?:([A-Za-z][A-Za-z\d+.-]*):(?:\/\/(?:[^/?]*@)?([^/?]*))?)?([^?]*)/.exec(text) ?? [];
  const isHost = /^(?:\[.*\]|[^ \\^`{|}#]*?)(?::\d*)?$/.exec(host) && !/:(?!\d*$)[^:\]]*$/.test(host);
  return Boolean(
    (scheme || path.startsWith('/') || text === '*') &&
    isHost &&
    !/\p{Cc}/u.test(text) &&
    !(path.startsWith('/') && /%(?![\da-f]{2})/i.test(path)),
  );
}
