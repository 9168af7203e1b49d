import { ApiError } from './api-error.js';
import type { RawResponse } from './connection.js';

const MOST_REDIRECTS = 10;

/**
 * Sends a request, and follows the redirects of a gateway in front of the API server. Unlike kubectl, it takes the user's
 * credentials to no other origin, and never lets a 301, 302 or 303 turn a write into a GET that seems to succeed.
 */
export async function followingRedirects(
  { origin }: URL,
  { method, path }: { method: string; path: string },
  send: (path: string) => Promise<RawResponse>,
): Promise<RawResponse> {
  let response = await send(path);
  for (let count = 1, from = origin + path; ; count++) {
    const { status: code, headers, body } = response;
    const target = code >= 300 && code < 400 && headers.location && URL.parse(headers.location, from);
    if (!target) return response;
    const refuse = (why: string): never => {
      throw new ApiError({ code, message: `the server redirects to ${target.origin}${target.pathname}, ${why}` });
    };
    body.resume();
    if (target.origin !== origin) refuse("which is not the kubeconfig's server");
    if (method !== 'GET' && code !== 307 && code !== 308) refuse(`with a ${code}, which a ${method} cannot follow`);
    if (count > MOST_REDIRECTS) refuse('in a loop');
    [from, response] = [target.href, await send(target.pathname + target.search)];
    if (response.headers['content-type']?.startsWith('text/html')) {
      response.body.resume();
      refuse('which is a web page, such as one for signing in');
    }
  }
}
