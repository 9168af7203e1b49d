import { withSuccess } from '../inventory/entry.js';
import { healthOf } from '../kinds/health.js';
import { versionOf } from '../kinds/job.js';
import type { Situation } from './types.js';

/** `rest` if a Job has had its run, the reason if a task must run again, and `undefined` where it is like any other object. */
export function judgeJob({ member, live, entry }: Situation): 'rest' | { rerun: string } | undefined {
  if (member.tuning.role !== 'task') {
    return !live && entry?.expires && entry.wanted !== undefined && entry.wanted === member.wanted ? 'rest' : undefined;
  }
  const version = versionOf(member.manifest) ?? '';
  if (live && versionOf(live) === version)
    return healthOf(live).state === 'failed' ? { rerun: 'its last run failed' } : undefined;
  if (entry && withSuccess(entry, live).done?.includes(version)) return 'rest';
  return live && { rerun: 'the task has changed, so it runs again' };
}
