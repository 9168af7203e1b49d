import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../src/objects/installation.js';

export const KUBELATHE = [process.execPath, packageFile('dist', 'cli', 'main.cjs')];

/** A folder for this run's files. It is also the home of every program that is timed. */
export const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'kubelathe-bench-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** The wall time of a whole process, in seconds. A process that fails is an error, never a result. */
export async function timeCommand([program = '', ...args]: readonly string[], cwd = scratch): Promise<number> {
  const started = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { HOME: scratch, PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let complaints = '';
  child.stderr.on('data', (text: Buffer) => (complaints = (complaints + text.toString()).slice(-2000)));
  await once(child, 'close');
  if (child.exitCode !== 0) throw new Error(`${[program, ...args].join(' ')} failed:\n${complaints}`);
  return (performance.now() - started) / 1000;
}

export function printTable(title: string, rows: readonly (readonly string[])[]): void {
  const [head = [], ...body] = rows;
  const lines = [head, head.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n${title}\n\n${lines.join('\n')}`);
}

/** The median time of each command. They take turns, so that a slow spell of the machine falls on all alike. */
export async function medians(commands: readonly (readonly string[])[], runs: number): Promise<number[]> {
  const times = commands.map((): number[] => []);
  for (let run = 0; run < runs; run++)
    for (const [index, command] of commands.entries()) times[index]?.push(await timeCommand(command));
  return times.map((each) => each.toSorted((a, b) => a - b)[Math.floor(runs / 2)] ?? Number.NaN);
}

/** Runs tests at a size that is too large for CI. */
export async function runTests(path: string, env: Record<string, string>): Promise<void> {
  const args = [packageFile('node_modules/vitest/vitest.mjs'), 'run', path, '--reporter=dot'];
  const child = spawn(process.execPath, args, {
    cwd: packageFile(),
    env: { ...process.env, ...env },
    stdio: 'inherit',
  });
  await once(child, 'close');
  if (child.exitCode !== 0) throw new Error(`${path} failed`);
}
