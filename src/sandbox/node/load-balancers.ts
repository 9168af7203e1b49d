import type { Client } from '../../client/client.js';
import { Service } from '../../generated/api/core/v1.js';
import { keepReconciled } from './reconcile.js';
import { AS_NODE } from './registration.js';

/** Gives each LoadBalancer an address from 192.0.2.0/24, which is set aside for examples. Nothing answers there. */
export function runLoadBalancers(client: Client): void {
  let served = 0;
  keepReconciled(client, Service, async ({ metadata, spec, status }) => {
    if (spec?.type !== 'LoadBalancer' || spec.loadBalancerClass || status?.loadBalancer?.ingress?.length) return 'done';
    const loadBalancer = { ingress: [{ ip: `192.0.2.${(served++ % 254) + 1}` }] };
    await client.patch(Service, metadata, { status: { loadBalancer } }, { ...AS_NODE, subresource: 'status' });
    return 'done';
  });
}
