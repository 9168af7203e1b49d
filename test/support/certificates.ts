import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './commands.js';
import { folderWith } from './files.js';

export const AUTHORITY = 'basicConstraints=critical,CA:true';
export const LOOPBACK = 'subjectAltName=IP:127.0.0.1';

/** A new certificate with one extension, signed by `issuer` or else by itself. With negative `days`, it has expired. */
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
  return { certFile, keyFile, cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
}
