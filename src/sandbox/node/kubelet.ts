import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Client } from '../../client/client.js';
import { Pod } from '../../generated/api/core/v1.js';
import type { ObjectKey } from '../../objects/object.js';
import { FILES } from '../files.js';
import { KUBELET } from './registration.js';
import { simulationFor } from './simulations.js';

/**
 * Listens on the socket through which the API server makes every call into the cluster. A call to the node is answered
 * here, with a log; any other, such as to a webhook's Service, is refused. Nothing is ever passed on.
 */
export async function serveKubelet(client: Client): Promise<void> {
  const identity = { cert: readFileSync(FILES.certificate), key: readFileSync(FILES.certificateKey) };
  const kubelet = createSecureServer(identity, (request, response) => {
    const [, endpoint, namespace, name = '', container = ''] = (request.url ?? '').split(/[/?]/);
    if (endpoint !== 'containerLogs') response.writeHead(501).end('no container runs in the sandbox');
    else
      logOf(client, { name, namespace }, container).then(
        (log) => response.end(log),
        () => response.writeHead(404).end(),
      );
  });
  const gate = createServer().on('connect', (request, socket) => {
    socket.on('error', () => {});
    if (request.url !== `${KUBELET.host}:${KUBELET.port}`) {
      socket.end('HTTP/1.1 403 nothing serves this address: no container runs in the sandbox\r\n\r\n');
      return;
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    kubelet.emit('connection', socket);
  });
  await once(gate.listen(FILES.egressSocket), 'listening');
}

async function logOf(client: Client, pod: ObjectKey, container: string): Promise<string> {
  const simulation = await simulationFor(client, await client.get(Pod, pod));
  return `${simulation?.log?.trimEnd() ?? `${container} is simulated: no container runs in the sandbox`}\n`;
}
