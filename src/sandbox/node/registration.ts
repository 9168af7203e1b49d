import { microTime, timestamp } from '../../base/time.js';
import type { Client } from '../../client/client.js';
import { Lease } from '../../generated/api/coordination/v1.js';
import { Node } from '../../generated/api/core/v1.js';

export const NODE_NAME = 'sandbox';
/** The API server asks for this address through the egress socket, where the node answers. It is never dialled. */
export const KUBELET = { host: '127.0.0.1', port: 1 };
export const AS_NODE = { fieldManager: 'sandbox-node' };

const HEARTBEAT = 10_000;

/** Registers a ready Node with room for anything, and keeps it alive. */
export async function registerNode(client: Client, version: string): Promise<void> {
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const labels = {
    'kubernetes.io/hostname': NODE_NAME,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': architecture,
    'beta.kubernetes.io/os': 'linux',
    'beta.kubernetes.io/arch': architecture,
  };
  const capacity = { cpu: '1000', memory: '4Ti', pods: '100000' };
  const status = {
    capacity,
    addresses: [{ type: 'InternalIP', address: KUBELET.host }],
    daemonEndpoints: { kubeletEndpoint: { Port: KUBELET.port } },
  };
  await client.create(Node({ metadata: { name: NODE_NAME, labels }, status }), AS_NODE);

  const since = timestamp();
  async function beat(): Promise<void> {
    const spec = { holderIdentity: NODE_NAME, leaseDurationSeconds: 40, renewTime: microTime() };
    await client.apply(Lease({ metadata: { name: NODE_NAME, namespace: 'kube-node-lease' }, spec }), AS_NODE);
    // The status is written each time too, so that the node comes back after the machine has slept.
    const conditions = [
      {
        type: 'Ready',
        status: 'True',
        reason: 'Simulated',
        message: 'no container runs on this node',
        lastHeartbeatTime: timestamp(),
        lastTransitionTime: since,
      },
    ];
    const nodeInfo = {
      kubeletVersion: `v${version}`,
      operatingSystem: 'linux',
      architecture,
      containerRuntimeVersion: 'simulated://0',
    };
    await client.patch(
      Node,
      { name: NODE_NAME },
      { status: { conditions, nodeInfo } },
      { ...AS_NODE, subresource: 'status' },
    );
  }
  await beat();
  // Admission taints each new node as not ready, and the node controller would take seconds to remove the taint.
  await client.patch(Node, { name: NODE_NAME }, { spec: { taints: null } }, AS_NODE);
  setInterval(() => void beat().catch(() => {}), HEARTBEAT);
}
