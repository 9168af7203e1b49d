import { createPrivateKey, X509Certificate } from 'node:crypto';
import { messageOf } from '../base/errors.js';
import type { ClientCertificate } from './access.js';

/** What is wrong with a client certificate and its key, as a noun phrase, if anything is. */
export function keyPairProblem({ cert, key }: ClientCertificate): string | undefined {
  if (/^(?:-----BEGIN |Proc-Type: 4,)ENCRYPTED/m.test(key)) return 'a client key that is encrypted with a passphrase';
  try {
    const matches = new X509Certificate(cert).checkPrivateKey(createPrivateKey(key));
    return matches ? undefined : 'a client key that does not belong to the client certificate';
  } catch (error) {
    return `a client certificate or key that is damaged (${messageOf(error)})`;
  }
}
