/** Reads the plain fields of a custom resource's status: phases, flags, errors and replica counts. */
import { fieldAt, type Fields, isFields } from '../../../objects/object.js';
import { asNumber, asText } from './values.js';
import { type Meaning, meaningOfState } from './vocabulary.js';

export interface Phase {
  field: string;
  value: string;
  meaning: Meaning | undefined;
  /** Whether the field describes the whole status or part, as `phase` is and `backupPhase` is not. */
  isOverall: boolean;
  message: string | undefined;
}

const PHASE_FIELD = /^(.*)(?:phase|state|status|health|compliant)$/i;
const OVERALL_PREFIXES = ['', 'cluster', 'current', 'display', 'health', 'overall', 'printable', 'sync'];

/** A field whose name matches this is about the past or the future. */
export const NOT_PRESENT = /history|^(?:last(?!Operation)|previous|desired|target|requested|expected|next)/i;

/** A kind that runs once, so that `Running` is not its goal. A `Job` may well be a stream that never ends. */
const RUNS_ONCE = /^(?!Cron|Scheduled).*(?:Run|Workflow|Experiment|Backup|Restore)$/;

function messageOf(holder: Fields): string | undefined {
  return ['message', 'errorMessage', 'error', 'phaseReason', 'reason', 'description']
    .map((name) => asText(holder[name]))
    .find(Boolean);
}

/** The phases and states among the fields of a status, or of a part of one, the overall ones first. */
export function phasesOf(holder: Fields, kind = ''): Phase[] {
  const phases = Object.entries(holder).flatMap(([name, content]): Phase | [] => {
    const prefix = PHASE_FIELD.exec(name)?.[1]?.toLowerCase();
    if (prefix === undefined || NOT_PRESENT.test(name)) return [];
    // The word may be wrapped, as in `health: { status, message }`.
    const inner = ['phase', 'state', 'status'].find((each) => asText(fieldAt(content, each)));
    const value = asText(inner ? fieldAt(content, inner) : content);
    if (!value) return [];
    return {
      field: inner ? `${name}.${inner}` : name,
      value,
      meaning: RUNS_ONCE.test(kind) && /^running$/i.test(value) ? 'unfinished' : meaningOfState(value),
      isOverall: OVERALL_PREFIXES.includes(prefix) || prefix === kind.toLowerCase(),
      message: messageOf(isFields(content) ? content : holder),
    };
  });
  return phases.toSorted((a, b) => Number(b.isOverall) - Number(a.isOverall));
}

export function describePhase({ field, value, message }: Phase): string {
  return `${field} is ${value}${message ? `: ${message}` : ''}`;
}

/** Why the phases say that the object does not work. A fault is reported before work in progress. */
export function phaseProblem(phases: Phase[]): string | undefined {
  const worst =
    phases.find(({ meaning }) => meaning === 'broken') ?? phases.find(({ meaning }) => meaning === 'unfinished');
  return worst && describePhase(worst);
}

export function flagProblem(status: Fields): string | undefined {
  const name = ['ready', 'isReady', 'readyToUse', 'available', 'healthy'].find(
    (flag) => status[flag] === false || status[flag] === 'False' || status[flag] === 'false',
  );
  const message = messageOf(status);
  return name && `${name} is false${message ? `: ${message}` : ''}`;
}

const ERROR_FIELD = /^(?:err|error|failure|validationError)(?:s|Description|Message|Msg|Reason)?$/;

export function errorProblem(status: Fields): string | undefined {
  for (const [name, value] of Object.entries(status)) {
    if (!ERROR_FIELD.test(name)) continue;
    const first: unknown = Array.isArray(value) ? value[0] : value;
    const text = asText(first) ?? asText(fieldAt(first, 'message'));
    if (text) return `${name}: ${text}`;
  }
  return undefined;
}

function firstNumber(holder: unknown, ...names: string[]): number | undefined {
  return names.map((name) => asNumber(fieldAt(holder, name))).find((value) => value !== undefined);
}

/** Compares replica counts that are named as those of Deployments and DaemonSets are. */
export function replicaProblem(spec: unknown, status: Fields): string | undefined {
  const wanted =
    firstNumber(status, 'desiredReplicas', 'desiredNumberScheduled', 'expectedNodes') ??
    firstNumber(spec, 'replicas', 'instances') ??
    firstNumber(status, 'replicas', 'members');
  if (wanted === undefined) return undefined;
  const ready = firstNumber(
    status,
    'availableReplicas',
    'readyReplicas',
    'readyInstances',
    'readyMembers',
    'availableNodes',
    'numberAvailable',
    'numberReady',
  );
  const updated = firstNumber(status, 'updatedReplicas', 'updatedNumberScheduled');
  // A partition, or a strategy that waits for a person, leaves old pods on purpose.
  const toUpdate = firstNumber(status, 'expectedUpdatedReplicas') ?? (isUpdateHeld(spec) ? 0 : wanted);
  if (updated !== undefined && updated < toUpdate) return `${updated} of ${toUpdate} replicas updated`;
  // Go leaves out a count of 0, so a missing count says something only beside a count that implies it.
  if (ready === undefined && !firstNumber(status, 'unavailableReplicas', 'numberUnavailable', 'expectedNodes'))
    return undefined;
  // In a pool, such as an Agones Fleet, a replica that is in use no longer counts as ready.
  const counted = (ready ?? 0) + (asNumber(status.allocatedReplicas) ?? 0) + (asNumber(status.reservedReplicas) ?? 0);
  return counted < wanted ? `${counted} of ${wanted} replicas ready` : undefined;
}

/** Reads a count that is written for `kubectl get`, such as `readyReplicas: 1/3`. */
export function fractionProblem(status: Fields): string | undefined {
  for (const [name, value] of Object.entries(status)) {
    const [text, have, want] = /^(\d+)\/(\d+)$/.exec(asText(value) ?? '') ?? [];
    if (/ready|replicas/i.test(name) && Number(have) < Number(want)) return `${name} is ${text}`;
  }
  return undefined;
}

/** Where a workload's spec keeps the settings of its rolling update. */
export function strategiesOf(spec: unknown): unknown[] {
  const strategy = fieldAt(spec, 'updateStrategy') ?? fieldAt(spec, 'strategy');
  return [strategy, fieldAt(strategy, 'rollingUpdate')];
}

function isUpdateHeld(spec: unknown): boolean {
  return strategiesOf(spec).some((each) => fieldAt(each, 'type') === 'OnDelete' || fieldAt(each, 'partition'));
}
