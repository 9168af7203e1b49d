import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { KubelatheError, messageOf } from '../base/errors.js';

/**
 * Proxy variables that send every call but those to loopback to port 0, where nothing can listen. That stops a webhook
 * given by `url`, which the egress selector does not cover. Nothing else is inherited: no cloud credentials, no ETCD_*.
 */
const ENVIRONMENT = {
  HTTPS_PROXY: 'http://127.0.0.1:0',
  HTTP_PROXY: 'http://127.0.0.1:0',
  ETCD_UNSUPPORTED_ARCH: process.arch,
};

/** One program of the control plane, run in the working folder with its log beside it. */
export class Program {
  /** Resolves when the program ends, with the error to report unless it was stopped on purpose. */
  readonly ended: Promise<KubelatheError>;
  readonly #child: ChildProcess;

  constructor(file: string, args: readonly string[]) {
    const log = `${basename(file)}.log`;
    const output = openSync(log, 'w');
    this.#child = spawn(file, args, { env: ENVIRONMENT, stdio: ['ignore', output, output] });
    closeSync(output);
    this.ended = new Promise<string[]>((resolve) => {
      this.#child.once('error', (error) => resolve([messageOf(error)]));
      this.#child.once('exit', () => resolve(lastLines(log)));
    }).then((details) => new KubelatheError('sandbox-failed', `${basename(file)} stopped`, { details }));
  }

  /** The data is throwaway, so there is nothing to shut down gently for. */
  async stop(): Promise<void> {
    this.#child.kill('SIGKILL');
    await this.ended;
  }
}

function lastLines(log: string): string[] {
  try {
    return readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .slice(-5)
      .map((line) => line.slice(0, 400));
  } catch {
    return [];
  }
}

/**
 * Starts a shell that waits on a pipe from this process. If this process is killed outright the pipe closes, and the shell
 * ends this process's group and deletes the folder. Returns the function that stops the watchdog.
 */
export function startWatchdog(folder: string): () => Promise<void> {
  const script = 'read -r _; kill -s KILL -- "-$1"; sleep 1; [ "$(cat "$2/running")" != "$1" ] || rm -rf -- "$2"';
  const watchdog = spawn('/bin/sh', ['-c', script, 'kubelathe-watchdog', String(process.pid), folder], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ended = new Promise((resolve) => watchdog.once('exit', resolve));
  return async () => {
    watchdog.kill('SIGKILL');
    await ended;
  };
}
