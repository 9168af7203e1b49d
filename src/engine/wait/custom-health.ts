import { fieldAt } from '../../objects/object.js';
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
