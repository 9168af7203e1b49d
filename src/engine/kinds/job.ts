/** Jobs differ from other objects: they end, and the TTL controller may then delete them. */

import { fieldAt, type KubeObject } from '../../objects/object.js';
import { TASK_VERSION } from '../model/names.js';
import { condition } from './conditions.js';

export function isJob({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Job' && apiVersion.startsWith('batch/');
}

export function expires(object: KubeObject): boolean {
  return isJob(object) && typeof fieldAt(object, 'spec', 'ttlSecondsAfterFinished') === 'number';
}

export function versionOf(task: KubeObject): string | undefined {
  return task.metadata?.annotations?.[TASK_VERSION];
}

export function succeededVersion(task: KubeObject): string | undefined {
  return condition(task, 'Complete', 'True') && versionOf(task);
}
