/**
 * The simulated node. It stands in for the kubelet, the scheduler, a volume provisioner and a load balancer, by
 * writing what they would write. It runs no container; the real controllers do the rest.
 */

import type { Client } from '../../client/client.js';
import { serveKubelet } from './kubelet.js';
import { runLoadBalancers } from './load-balancers.js';
import { runPods } from './pods.js';
import { registerNode } from './registration.js';
import { runVolumes } from './volumes.js';

export async function startNode(client: Client, version: string): Promise<void> {
  await Promise.all([registerNode(client, version), runVolumes(client), serveKubelet(client)]);
  runPods(client);
  runLoadBalancers(client);
}
