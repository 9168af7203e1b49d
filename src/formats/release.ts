import { KubelatheError } from '../base/errors.js';

/** The release, such as `1.34`, of a version written as `1.34`, `v1.34` or `1.34.3`. */
export function parseRelease(version: string): string {
  const release = /^v?(1\.\d+)(?:\.\d+)?$/.exec(version)?.[1];
  if (release) return release;
  throw new KubelatheError('usage', `"${version}" is not a Kubernetes version`, { hint: 'Write it like 1.34.' });
}

/** The 34 of `1.34` or `1.34.3`. */
export function minorOf(version: string): number {
  return Number.parseInt(version.slice(version.indexOf('.') + 1));
}

/** The release that is installed when none is asked for and none is at hand. */
export const DEFAULT_RELEASE = '1.34';
