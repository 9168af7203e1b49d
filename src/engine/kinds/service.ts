/** Only one Service can hold a node port or an IP address, so the old holder must release it before the new one is applied. */

import { stringsAt } from '../../objects/field-path.js';
import { fieldAt, type UntypedObject } from '../../objects/object.js';

const NODE_PORT = 'the node port ';

export function nodePortIn(allocation: string): number | undefined {
  return allocation.startsWith(NODE_PORT) ? Number(allocation.slice(NODE_PORT.length)) : undefined;
}

/** The node ports and IP addresses that a Service holds or asks for, as phrases for messages. */
export function allocationsOf(object: Partial<UntypedObject>): string[] {
  if (object.kind !== 'Service' || object.apiVersion !== 'v1') return [];
  const ports = fieldAt(object, 'spec', 'ports');
  const nodePorts = [
    fieldAt(object, 'spec', 'healthCheckNodePort'),
    ...(Array.isArray(ports) ? ports : []).map((port) => fieldAt(port, 'nodePort')),
  ];
  const addresses = ['clusterIP', 'clusterIPs', 'loadBalancerIP'].flatMap((field) =>
    stringsAt(object, ['spec', field]),
  );
  return [
    ...nodePorts.flatMap((port) => (typeof port === 'number' && port > 0 ? `${NODE_PORT}${port}` : [])),
    ...addresses.filter((address) => address !== '' && address !== 'None').map((address) => `the address ${address}`),
  ];
}
