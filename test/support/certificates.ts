import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from './cluster.js';
import { run } from './commands.js';
import { folderWith } from './files.js';

export const AUTHORITY = 'basicConstraints=critical,CA:true';
export const LOOPBACK = 'subjectAltName=IP:127.0.0.1';

/** A new certificate with one extension, signed by `issuer` or else by itself. With 0 `days`, it has expired. */
export async function issue(subject, extension, issuer?, days = 2) {
  const cwd = folderWith({ extension });
  const signer = issuer ? `-CA ${issuer.certFile} -CAkey ${issuer.keyFile}` : '-signkey key';
  for (const command of [
    `req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -subj /CN=${subject} -out request`,
    `x509 -req -in request -days ${days} -extfile extension -set_serial 1 ${signer} -out cert`,
  ]) {
    const { code, stderr } = await run('openssl', command.split(' '), { cwd, env: { PATH: process.env.PATH } });
    if (code !== 0) throw new Error(stderr);
  }
  const [certFile, keyFile] = [join(cwd, 'cert'), join(cwd, 'key')];
  const cert = readFileSync(certFile, 'utf8');
  // Newer releases of OpenSSL refuse an end date in the past. A certificate is valid to the end of its last second.
  if (days === 0) await until(() => Date.now() > Date.parse(new X509Certificate(cert).validTo) + 1000);
  return { certFile, keyFile, cert, key: readFileSync(keyFile, 'utf8') };
}
