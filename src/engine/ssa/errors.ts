/**
 * Why the API server refused a write: the only code in the engine that reads the server's wording. A Status quotes the
 * object's name and values, which may hold any word, so each rule looks at one cause, with those taken out.
 */

import { ApiError, type FailureStatus } from '../../client/api-error.js';

export type RefusalReason =
  /** A field cannot change, so only a new object can have the value. */
  | 'immutable'
  /** The UID that the request carried is not the object's. */
  | 'other-uid'
  /** Another Service holds a node port or an address. */
  | 'allocated'
  /** An entry of `managedFields` names an API version that the CRD no longer has. */
  | 'removed-version'
  | 'quota'
  | 'rbac'
  /** An admission webhook could not be reached, or takes no dry runs. */
  | 'webhook-unavailable'
  /** An admission webhook or a ValidatingAdmissionPolicy said no. */
  | 'denied'
  | 'other';

type Cause = NonNullable<NonNullable<FailureStatus['details']>['causes']>[number];

/** The ways in which the server says that a field cannot change. */
const CANNOT_CHANGE = [
  /(?<![\w./`-])immutable(?![\w/`-]|\.\w| in body)/i,
  /^cannot change roleRef/,
  /^updates to statefulset spec for fields other than/,
  /^pod updates may not (?:change fields|add or remove containers)/,
  /^may not change once set/,
  /^updates to \w+ are forbidden/,
  /^may not be changed in an update/,
  /^failed rule: (?:self ?== ?oldSelf|oldSelf ?== ?self)$/,
];

const FORBIDDEN = /^\S+(?: "[^"]*")? is forbidden: (.*)/;

export function classifyRefusal(error: ApiError): RefusalReason {
  const { code, message, details } = error.status;
  const causes = details?.causes ?? [];
  const forbidden = (code === 403 && FORBIDDEN.exec(message)?.[1]) || '';
  if (code === 422 && causes.some(({ field }) => field === 'metadata.uid')) return 'other-uid';
  if (immutableFields(error).length > 0) return 'immutable';
  if (causes.length === 0 && removedVersionIn(error)) return 'removed-version';
  if (
    /^Internal error occurred: failed calling webhook|^admission webhook "[^"]*" does not support dry run/.test(message)
  )
    return 'webhook-unavailable';
  if (isWebhookDenial(error) || FORBIDDEN.exec(message)?.[1]?.startsWith('ValidatingAdmissionPolicy')) return 'denied';
  if (causes.length > 0 && causes.every((cause) => complaintOf(cause).endsWith('already allocated')))
    return 'allocated';
  if (forbidden.startsWith('exceeded quota')) return 'quota';
  return /^User ".*" cannot \w+ resource /.test(forbidden) ? 'rbac' : 'other';
}

export function removedVersionIn({ status: { message } }: ApiError): string | undefined {
  return /^(?:[^"]*: )?request to convert CR (?:to|from) an invalid group\/version: (\S+)/.exec(message)?.[1];
}

/** The paths of the fields of which a 422 says that they cannot change. A rule on a whole object has the path `<nil>`. */
export function immutableFields({ status: { code, details } }: ApiError): string[] {
  // A CEL rule's messageExpression may repeat the object's name.
  const rules = details?.name === 'immutable' ? [/ is immutable/, ...CANNOT_CHANGE.slice(1)] : CANNOT_CHANGE;
  const causes = (code === 422 ? (details?.causes ?? []) : []).filter(
    (cause) =>
      (cause.reason === 'FieldValueInvalid' || cause.reason === 'FieldValueForbidden') &&
      rules.some((rule) => rule.test(complaintOf(cause))),
  );
  return [...new Set(causes.flatMap(({ field }) => field || []))];
}

/** What a cause says after `Invalid value: VALUE: ` or `Forbidden: `, with nothing that it quotes. */
function complaintOf({ message = '' }: Cause): string {
  let text = message.replace(/"(?:[^"\\]|\\.)*"/g, '""').replace(/(?<=\s)'[^']*'/g, "''");
  // The value may be a whole struct, in Go's syntax or in JSON.
  for (let before = ''; before !== text;) [before, text] = [text, text.replace(/\{[^{}]*\}/g, '')];
  return text.replace(/^(?:Invalid value: .*?|Forbidden): /s, '');
}

/** What a request gives, or the server's refusal. A failure that says nothing about the request is thrown. */
export function orRefusal<T>(request: Promise<T>): Promise<T | ApiError> {
  return request.catch((error: unknown) => {
    if (!(error instanceof ApiError) || [401, 429, 502, 503, 504].includes(error.status.code)) throw error;
    return error;
  });
}

/** The paths of the fields that a 422 complains of. */
export function refusedFields({ status: { details } }: ApiError): string[] {
  return [...new Set((details?.causes ?? []).map(({ field = '' }) => (field === '<nil>' ? '' : field)))];
}

export function isWebhookDenial({ status: { message } }: ApiError): boolean {
  return message.startsWith('admission webhook "');
}

export interface FieldConflict {
  field: string;
  manager: string;
  operation: 'Apply' | 'Update';
  subresource: string | undefined;
}

/** The fields that a 409 of server-side apply says are held by other managers. */
export function conflictsIn({ status: { details } }: ApiError): FieldConflict[] {
  return (details?.causes ?? [])
    .filter(({ reason }) => reason === 'FieldManagerConflict')
    .map(({ message = '', field = '' }) => {
      const [, manager = message, subresource, using] =
        /^conflict with "(.*?)"(?: with subresource "(\w+)")?( using)?/.exec(message) ?? [];
      return { field: field.replace(/^\./, ''), manager, subresource, operation: using ? 'Update' : 'Apply' };
    });
}

/** What a refusal says, with a line for each field where it names fields. */
export function reasonsIn({ status, message }: ApiError): string[] {
  const causes = status.reason === 'Invalid' ? (status.details?.causes ?? []) : [];
  return causes.length > 0
    ? causes.map((cause) => [cause.field, cause.message].filter(Boolean).join(': '))
    : [message.replace(/^failed to create typed patch object \(.*?\): /, '')];
}
