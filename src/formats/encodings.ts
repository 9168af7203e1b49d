/** Base64, UUIDs and URIs, accepted as Go's libraries accept them. */

export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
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
