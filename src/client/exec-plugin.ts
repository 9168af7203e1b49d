import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isatty } from 'node:tty';
import { KubelatheError, messageOf, systemCodeOf } from '../objects/errors.js';
import { fieldAt } from '../objects/object.js';
import { workingFolder } from '../objects/working-folder.js';
import type { ClientCertificate, ExecPlugin } from './access.js';

export interface Credential {
  token?: string | undefined;
  certificate?: ClientCertificate | undefined;
  /** In milliseconds since the epoch. */
  expires: number;
}

/** Runs a kubeconfig's credential plugin. On a terminal it may talk to the user, as a browser login does. */
export async function runExecPlugin(plugin: ExecPlugin, signal: AbortSignal): Promise<Credential> {
  const { apiVersion, command, cluster } = plugin;
  let complaints = '';
  function fail(problem: string, hint?: string): never {
    const details = complaints.split('\n').filter((line) => line.trim());
    throw new KubelatheError('credentials-failed', `the credential plugin ${command} ${problem}`, {
      details: details.slice(-10),
      hint,
    });
  }

  const interactive = plugin.interactiveMode !== 'Never' && isatty(0);
  if (plugin.interactiveMode === 'Always' && !interactive) fail('needs a terminal');
  const request = JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive, cluster } });
  const child = spawn(command, plugin.args, {
    signal,
    cwd: workingFolder(),
    env: { ...plugin.env, KUBERNETES_EXEC_INFO: request },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', isatty(2) ? 'inherit' : 'pipe'],
  });
  let output = '';
  child.stdout?.setEncoding('utf8').on('data', (text: string) => (output += text));
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (complaints += text));
  await once(child, 'close').catch((error: unknown) =>
    systemCodeOf(error) === 'ENOENT'
      ? fail('is not installed', plugin.installHint)
      : fail(`cannot run: ${messageOf(error)}`),
  );
  if (child.exitCode !== 0) fail(`failed (${child.signalCode ?? `exit ${child.exitCode}`})`);

  let answer: unknown;
  try {
    answer = JSON.parse(output);
  } catch {
    fail('did not print JSON');
  }
  if (fieldAt(answer, 'apiVersion') !== apiVersion) fail(`did not answer with an ExecCredential of ${apiVersion}`);
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (name) => {
      const value = fieldAt(answer, 'status', name);
      return typeof value === 'string' && value ? value : undefined;
    },
  );
  const certificate = cert && key ? { cert, key } : undefined;
  if (!token && !certificate) fail('returned neither a token nor a certificate with its key');
  return { token, certificate, expires: expiry ? Date.parse(expiry) : Infinity };
}
