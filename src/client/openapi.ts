import { ignoreStatus } from './api-error.js';
import type { Client } from './client.js';

/** A cluster's OpenAPI documents, best last: only version 3 has enums. `onMissing` is called for APIServices that are down. */
export async function fetchOpenApi(client: Client, onMissing?: (apiVersion: string) => void): Promise<unknown[]> {
  const index = await client.request<{ paths?: object }>({ path: '/openapi/v3' }).catch(ignoreStatus(404));
  const paths = Object.keys(index?.paths ?? {})
    .filter((path) => /^(?:api|apis\/[^/]+)\/v[^/]+$/.test(path))
    .toSorted();
  const current = paths.map(async (path) => {
    const document = await client.request({ path: `/openapi/v3/${path}`, retries: 2 }).catch(ignoreStatus(404, 503));
    if (!document) onMissing?.(path.slice(path.indexOf('/') + 1));
    return document;
  });
  // Old servers have no version 3 at all, or none for this group.
  const older = paths.includes('apis/apiregistration.k8s.io/v1') ? undefined : client.request({ path: '/openapi/v2' });
  return (await Promise.all([older, ...current])).filter(Boolean);
}
