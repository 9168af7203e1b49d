/** When the kubelet tries again after a failure. Times are in milliseconds since the first attempt. */

import type { Simulation } from './simulations.js';

/** The state of a simulation at one moment. */
export interface Stage {
  /** How many attempts have failed. */
  failures: number;
  /** Whether an attempt has succeeded since. */
  isOver: boolean;
  /** Whether the last failure is so recent that the status still shows the error, and not the back-off. */
  isFresh: boolean;
  /** When the next stage begins. */
  until: number;
}

const FIRST_BACK_OFF = 10_000;
const LONGEST_BACK_OFF = 300_000;
const ERROR_SHOWN = 2000;

export function isPull(act: Simulation['act']): boolean {
  return act === 'image-pull-error' || act === 'registry-down';
}

export function isCrash(act: Simulation['act']): boolean {
  return act === 'crash-loop' || act === 'failure';
}

/** The pause after a number of failures. The first restart comes at once, and a failure with no back-off is retried at each pod sync. */
export function backOffAfter(act: Simulation['act'], failures: number): number {
  const doublings = isCrash(act) ? failures - 2 : isPull(act) ? failures - 1 : 0;
  return doublings < 0 ? 0 : Math.min(FIRST_BACK_OFF * 2 ** doublings, LONGEST_BACK_OFF);
}

export function stageAt({ act, times = Infinity }: Simulation, elapsed: number): Stage {
  let attempt = 0;
  for (let failures = 1; failures <= times; failures++) {
    const next = attempt + backOffAfter(act, failures);
    const isFresh = isPull(act) && elapsed < attempt + ERROR_SHOWN;
    if (elapsed < next) return { failures, isOver: false, isFresh, until: isFresh ? attempt + ERROR_SHOWN : next };
    attempt = next;
  }
  return { failures: times, isOver: true, isFresh: false, until: Infinity };
}
