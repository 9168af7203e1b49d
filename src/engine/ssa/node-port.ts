import { hasStatus } from '../../client/api-error.js';
import { Service } from '../../generated/api/core/v1.js';
import type { LiveObject } from '../model/live.js';
import { FIELD_MANAGER } from '../model/names.js';
import type { Session } from '../session/session.js';

const ATTEMPTS = 40;

/** Moves a Service off a node port, if it still has it. The server keeps one that an update merely leaves out. */
export async function vacateNodePort(
  { client }: Session,
  holder: LiveObject,
  port: number,
  signal: AbortSignal | undefined,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const live = await client.find(Service, holder.metadata, { signal });
    if (live?.metadata.uid !== holder.metadata.uid || !live.spec?.ports?.some(({ nodePort }) => nodePort === port))
      return;
    // The cluster's range is not known, so ports on both sides are tried, well clear of the neighbours that programs choose.
    const spare = port + (-1) ** attempt * (100 + attempt);
    const ports = live.spec.ports.map((each) => (each.nodePort === port ? { ...each, nodePort: spare } : each));
    const patch = { metadata: { resourceVersion: live.metadata.resourceVersion }, spec: { ports } };
    try {
      await client.patch(Service, live.metadata, patch, { fieldManager: FIELD_MANAGER, signal });
      return;
    } catch (error) {
      if (!hasStatus(error, 409, 422) || attempt === ATTEMPTS) throw error;
    }
  }
}
