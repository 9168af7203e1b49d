import { readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import tls from 'node:tls';
import type { Environment } from '../base/environment.js';
import { fromWorkingFolder } from '../base/working-folder.js';

/** Where Linux distributions keep their CA bundle, in the order in which Go looks. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Node.js has this function from 22.15. */
const { getCACertificates } = tls as { getCACertificates?: (store: 'default' | 'system') => string[] };

/**
 * The CAs to trust where none is named: the system's, as Go finds them, and those that Node.js trusts by itself. Each is
 * an item of its own, since OpenSSL reads a bundle no further than its first damaged certificate.
 */
export function trustedAuthorities({ SSL_CERT_FILE: file, SSL_CERT_DIR: folders }: Environment): string[] {
  const bundle = (file ? [fromWorkingFolder(file)] : BUNDLES).find(isFile);
  const loose = (folders ? folders.split(delimiter).filter(Boolean) : FOLDERS).flatMap(filesIn);
  const hasKeychain = process.platform === 'darwin' || process.platform === 'win32';
  const texts = [
    ...[bundle, ...loose].map(textOf),
    ...((hasKeychain && getCACertificates?.('system')) || []),
    ...(getCACertificates?.('default') ?? [...tls.rootCertificates, textOf(process.env.NODE_EXTRA_CA_CERTS)]),
  ];
  // Most CAs are in three of these places, and parsing one is what takes the time.
  const certificates = texts.flatMap((text) => text.match(CERTIFICATE) ?? []);
  return [...new Map(certificates.map((pem) => [pem.replace(/\s+/g, ''), pem])).values()];
}

function filesIn(folder: string): string[] {
  const path = fromWorkingFolder(folder);
  return (attempt(() => readdirSync(path)) ?? []).map((name) => join(path, name)).filter(isFile);
}

function isFile(path: string): boolean {
  return attempt(() => statSync(path).isFile()) ?? false;
}

function textOf(file: string | undefined): string {
  return (file && attempt(() => readFileSync(fromWorkingFolder(file), 'latin1'))) ?? '';
}

/** As in Go, a file or a folder that cannot be read adds no CA, and is no error. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
