/** A node port or an address has one holder, so the Service that gives one up must go before its successor comes. */

import { stringsAt } from '../../objects/field-path.js';
import { fieldAt, type UntypedObject } from '../../objects/object.js';

const NODE_PORT = 'the node port ';

export function nodePortIn(allocation: string): number | undefined {
  return allocation.startsWith(NODE_PORT) ? Number(allocation.slice(NODE_PORT.length)) : undefined;
}

/** What an object holds or asks for, in words. */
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
