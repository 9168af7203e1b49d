/** The field manager, labels and annotations that the engine writes or looks for. */

export const FIELD_MANAGER = 'kubelathe';

export const MEMBER_LABEL = 'applyset.kubernetes.io/part-of';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Names the version of a task's content on the Job itself, so that it is known even if the run was killed. */
export const TASK_VERSION = 'kubelathe/task-version';
