import { KubelatheError } from '../base/errors.js';
import { fieldAt } from '../objects/object.js';

/** The `Status` object that the API server returns for a failed request. */
export interface FailureStatus {
  code: number;
  /** Such as `NotFound`, `Conflict` or `Invalid`. */
  reason?: string;
  message: string;
  details?: { name?: string; kind?: string; causes?: { reason?: string; message?: string; field?: string }[] };
}

const SIGN_IN_HINT = "The cluster did not accept this user's credentials. Sign in again, or check the context.";

/** The server responded with a 4xx or 5xx status, or with a redirect that is not followed. */
export class ApiError extends KubelatheError {
  readonly status: FailureStatus;

  constructor(status: FailureStatus) {
    super('api-error', status.message, { hint: status.code === 401 ? SIGN_IN_HINT : undefined });
    this.name = 'ApiError';
    this.status = status;
  }
}

/** Whether an error is the server's answer with one of the given HTTP status codes. */
export function hasStatus(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.status.code);
}

/** For `catch`: turns the given HTTP status codes into `undefined`, and rethrows anything else. */
export function ignoreStatus(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...codes)) throw error;
  };
}

/** Reads the body of a failed response, which a proxy in between may have written instead of the server. */
export function failureOf(code: number, body: string): ApiError {
  try {
    const status: unknown = JSON.parse(body);
    if (typeof fieldAt(status, 'message') === 'string') return new ApiError({ ...(status as FailureStatus), code });
  } catch {
    // Not a Status: the raw body is reported below.
  }
  const text = body.replace(/\s+/g, ' ').trim().slice(0, 200);
  return new ApiError({ code, message: `the server answered ${code}${text && `: ${text}`}` });
}
