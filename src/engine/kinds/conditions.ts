import { fieldAt } from '../../objects/object.js';

export interface Health {
  /** `failed` means that waiting longer will not help. */
  state: 'ready' | 'progressing' | 'failed';
  message?: string;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
}

export const READY: Health = { state: 'ready' };
export const UNSEEN = progressing('its controller has not seen this version yet');

export function progressing(message: string): Health {
  return { state: 'progressing', message };
}

export function failed(cause: Pick<Condition, 'reason' | 'message'>): Health {
  return { state: 'failed', message: explain(cause) };
}

export function explain({ reason, message }: Pick<Condition, 'reason' | 'message'>): string {
  return [reason, message].filter(Boolean).join(': ') || 'no reason given';
}

export function condition(object: unknown, type: string, status?: string): Condition | undefined {
  const conditions = fieldAt(object, 'status', 'conditions');
  const found = Array.isArray(conditions)
    ? (conditions as (Condition | null)[]).find((each) => each?.type === type)
    : undefined;
  return found && (status === undefined || found.status === status) ? found : undefined;
}

export function isStale(object: unknown, observed = fieldAt(object, 'status', 'observedGeneration')): boolean {
  return Number(observed ?? 0) < Number(fieldAt(object, 'metadata', 'generation'));
}
