/** Jobs differ from all other members: they end, and may then be deleted by the cluster. */

import { fieldAt, type KubeObject } from '../../objects/object.js';
import { condition } from './conditions.js';

/** Names the version of a task's content on the Job itself, so that it is known even if the run was killed. */
export const TASK_VERSION = 'kubelathe/task-version';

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
