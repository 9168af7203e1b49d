import { fieldAt, isFields } from '../../objects/object.js';
import { condition, explain, failed, type Health, isStale, progressing, READY, UNSEEN } from './conditions.js';

/** The conventions of kstatus. A resource that reports nothing counts as ready, since nothing says that it ever will. */
export function customHealth(object: unknown): Health {
  const [ready, stalled, reconciling] = [
    condition(object, 'Ready'),
    condition(object, 'Stalled', 'True'),
    condition(object, 'Reconciling', 'True'),
  ];
  const observed =
    (ready ?? stalled ?? reconciling)?.observedGeneration ?? fieldAt(object, 'status', 'observedGeneration');
  if (typeof observed === 'number' && isStale(object, observed)) return UNSEEN;
  if (stalled) return failed(stalled);
  const pending = reconciling ?? (ready?.status === 'True' ? undefined : ready);
  return pending ? progressing(explain(pending)) : READY;
}

/** Whether a controller has written to the status. Empty values and the usual defaults of a CRD's schema do not count. */
export function hasAnswer(object: unknown): boolean {
  return isWritten(fieldAt(object, 'status'));
}

function isWritten(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(isWritten);
  if (!isFields(value)) return value !== undefined && value !== null && value !== '';
  // Gateway API's CRDs default each condition to Unknown, dated at the Unix epoch.
  if (value.status === 'Unknown' && value.lastTransitionTime === '1970-01-01T00:00:00Z') return false;
  // Generations start at 1. Flux's CRDs default the observed one to -1.
  return Object.entries(value).some(([name, field]) =>
    name === 'observedGeneration' && Number(field) < 1 ? false : isWritten(field),
  );
}
