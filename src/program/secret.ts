import { KubelatheError, systemCodeOf } from '../objects/errors.js';
import { trace } from '../objects/kind.js';
import { type Expression, referenceOf } from '../objects/reference.js';

/** Reads a secret at most once, and only when its value is needed. */
function declareSecret(caller: (...args: never[]) => unknown, read: (folder: string) => Promise<string>): string {
  let value: Promise<string> | undefined;
  const expression: Expression = { type: 'secret', read: (folder) => (value ??= read(folder)) };
  trace(expression, caller);
  return referenceOf(expression) as string;
}

function missing(problem: string): KubelatheError {
  return new KubelatheError('missing-secret', `a secret is missing: ${problem}`);
}

function env(name: string): string {
  return declareSecret(env, () => {
    const value = process.env[name];
    return value ? Promise.resolve(value) : Promise.reject(missing(`the environment variable ${name} is not set`));
  });
}

function file(path: string): string {
  return declareSecret(file, async (folder) => {
    const [{ readFile }, paths] = await Promise.all([import('node:fs/promises'), import('node:path')]);
    try {
      return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(paths.resolve(folder, path)));
    } catch (error) {
      const code = systemCodeOf(error);
      throw missing(
        `the file ${paths.resolve(folder, path)} ${code?.includes('ENCODING') ? 'is not UTF-8 text' : `cannot be read (${code})`}`,
      );
    }
  });
}

function exec(command: string, ...args: (string | readonly string[])[]): string {
  return declareSecret(exec, async (folder) => {
    const { execFile } = await import('node:child_process');
    return new Promise((resolve, reject) => {
      // What a failing command prints may be part of the secret, so only how it ended is reported.
      const child = execFile(command, args.flat(), { cwd: folder }, (error, output) => {
        if (error || !output)
          reject(
            missing(`the command ${command} ${error ? `failed (${error.code ?? error.signal})` : 'printed nothing'}`),
          );
        else resolve(output.replace(/\r?\n$/, ''));
      });
      child.stdin?.end();
    });
  });
}

/** Values that stay out of git and out of arguments, and are masked wherever they flow. Each is a reference. */
export const secret: {
  /** An environment variable. An empty one counts as missing. */
  env(name: string): string;
  /** The whole text of a file, whose path is relative to the calling file. */
  file(path: string): string;
  /** What a command prints, less its last line break. It runs in the calling file's folder, with no shell. */
  exec(command: string, ...args: (string | readonly string[])[]): string;
} = { env, file, exec };
