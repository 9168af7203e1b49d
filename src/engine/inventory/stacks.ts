import { ignoreStatus } from '../../client/api-error.js';
import { ConfigMap } from '../../generated/api/core/v1.js';
import type { Session } from '../session/session.js';
import { STATE_LABEL } from './state-objects.js';

/** The message for a stack that was not found. It names other namespaces that have a stack of that name. */
export async function describeAbsence({ client, stack, namespace, stateName }: Session): Promise<string> {
  const options = {
    allNamespaces: true,
    labelSelector: { [STATE_LABEL]: stack },
    fieldSelector: `metadata.name=${stateName}`,
  };
  const others = ((await client.list(ConfigMap, options).catch(ignoreStatus(403))) ?? []).map(
    ({ metadata }) => metadata.namespace,
  );
  const elsewhere = others.length > 0 ? ` (there is one in ${others.slice(0, 5).join(', ')}: choose it with -n)` : '';
  return `there is no stack ${stack} in the namespace ${namespace}${elsewhere}`;
}
