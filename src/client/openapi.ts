import { ignoreStatus } from './api-error.js';
import type { Client } from './client.js';

/** A cluster's OpenAPI 3 documents, or its OpenAPI 2 document if it is too old to have them. Only version 3 has enums. */
export async function fetchOpenApi(client: Client): Promise<unknown[]> {
  const index = await client.request<{ paths?: object }>({ path: '/openapi/v3' }).catch(ignoreStatus(404));
  const paths = Object.keys(index?.paths ?? {}).filter((path) => /^(?:api|apis\/[^/]+)\/v[^/]+$/.test(path));
  if (paths.length === 0) return [await client.request({ path: '/openapi/v2' })];
  // An API service that is down has no document, and stops no other.
  const documents = paths
    .toSorted()
    .map((path) => client.request({ path: `/openapi/v3/${path}`, retries: 2 }).catch(ignoreStatus(404, 503)));
  return (await Promise.all(documents)).filter(Boolean);
}
