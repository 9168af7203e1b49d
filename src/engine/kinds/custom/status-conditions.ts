/** Reads the conditions of a custom resource. */
import { fieldAt, type Fields } from '../../../objects/object.js';
import { explain } from '../conditions.js';
import { asGeneration, asItems, asText } from './values.js';
import { type Meaning, meaningOfConditionType, meaningOfState } from './vocabulary.js';

export interface StatusCondition {
  type: string;
  /** `True`, `False`, `Unknown`, or an operator's own word. */
  status: string;
  reason: string | undefined;
  message: string | undefined;
  generation: number | undefined;
  /** What the type means when the status is True. */
  meaning: Meaning | undefined;
  /** Knative marks with the severity `Info` a condition that has no bearing on readiness. */
  isAdvisory: boolean;
  changedAt: number;
}

/** The types that sum up an object, best first. */
const SUMMARIES = ['Ready', 'Available', 'Succeeded', 'Successful', 'Completed', 'Complete', 'Healthy', 'Programmed'];

/** Ready can stay True from an earlier spec. These types say whether the present spec is in effect. */
const ESSENTIAL =
  /^(?:Accepted|Admitted|Applied|Available|Healthy|Installed|Programmed|Progressing|Ready|Reconciled|ResolvedRefs|Synced|Valid)$/;

/** The reasons of a positive condition that is False because its feature is not in use. */
const SWITCHED_OFF = /Disabled|Skipped|Unmanaged|Not(?:Applicable|Enabled|Needed|Requested|Required)/;

/** Such as `LastBackupFailed`, a `PartiallyReady` that Ready followed, and a `RestartPending` that awaits its window. */
const PAST_OR_PLANNED = /^Last|^PartiallyReady$|.Pending$/;

const STANDARD_STATUSES = ['True', 'False', 'Unknown'];

function parse(fields: Fields): StatusCondition | undefined {
  const type = asText(fields.type)?.replace(/^[a-z](?=[A-Za-z]*$)/, (first) => first.toUpperCase());
  if (type === undefined) return undefined;
  // Some operators list only the conditions that hold, with no status.
  const status = typeof fields.status === 'boolean' ? String(fields.status) : (asText(fields.status) ?? 'True');
  return {
    type,
    status:
      STANDARD_STATUSES.find((standard) => standard.toLowerCase() === status.toLowerCase()) ??
      (meaningOfState(status) === 'working' ? 'True' : status),
    reason: asText(fields.reason),
    message: asText(fields.message),
    // A Go field without `omitempty` is 0 when the controller never sets it.
    generation: asGeneration(fields.observedGeneration) || undefined,
    meaning: meaningOfConditionType(type),
    isAdvisory: fields.severity === 'Info',
    changedAt: Date.parse(asText(fields.lastTransitionTime) ?? asText(fields.lastUpdateTime) ?? ''),
  };
}

/** The conditions in `holder.conditions`. Where an operator appends to the list, the newest of each type counts. */
export function conditionsOf(holder: unknown): StatusCondition[] {
  const byType = new Map<string, StatusCondition>();
  for (const fields of asItems(fieldAt(holder, 'conditions'))) {
    const condition = parse(fields);
    if (!condition || (byType.get(condition.type)?.changedAt ?? Number.NaN) > condition.changedAt) continue;
    byType.set(condition.type, condition);
  }
  return [...byType.values()];
}

export function summaryOf(conditions: StatusCondition[]): StatusCondition | undefined {
  return SUMMARIES.map((type) => conditions.find((condition) => condition.type === type)).find(Boolean);
}

/** The generation that the conditions describe. Controllers often leave an old one on a condition that did not change. */
export function generationOf(conditions: StatusCondition[]): number | undefined {
  const generations = conditions.flatMap(({ generation }) => generation ?? []);
  const ready = conditions.find(({ type }) => type === 'Ready');
  return ready?.generation ?? (generations.length > 0 ? Math.max(...generations) : undefined);
}

function describe({ type, status, reason, message }: StatusCondition): string {
  return `${type} is ${status}${reason || message ? `: ${explain({ reason, message })}` : ''}`;
}

/** Whether the condition says that the whole object is paused, and not only one of its features. */
export function saysPaused({ type, status, reason }: StatusCondition): boolean {
  if (type === 'Progressing') return meaningOfState(reason ?? '') === 'paused';
  return status === 'True' && /^(?:Reconcile|Reconciliation)?(?:Hibernated|Paused|Stopped|Suspended)$/.test(type);
}

type Objection = 'broken' | 'unfinished' | undefined;

/** As on a Deployment, Progressing may stay True when all is done, and turn False when the deadline passes. */
function objectionOfProgressing({ status, reason = '' }: StatusCondition): Objection {
  if (status === 'True') return meaningOfState(reason) === 'working' ? undefined : 'unfinished';
  return meaningOfState(reason) === 'broken' ? 'broken' : undefined;
}

function objectionIfTrue({ type, meaning, reason = '' }: StatusCondition): Objection {
  if (meaning === 'broken' || meaning === 'unfinished') return meaning;
  return /^(?:Completed?|Finished)$/.test(type) && meaningOfState(reason) === 'broken' ? 'broken' : undefined;
}

function objectionIfNotTrue({ type, status, meaning, reason = '' }: StatusCondition): Objection {
  if (meaning !== undefined && meaning !== 'working') return undefined;
  // For a type that is not known, only the reason can tell whether False is bad.
  if (meaningOfState(reason) === 'broken' || (meaning && meaningOfState(status) === 'broken')) return 'broken';
  const hasFinished = type === 'Running' && meaningOfState(reason) === 'working';
  return meaning && !hasFinished ? 'unfinished' : undefined;
}

function objectionOf(condition: StatusCondition): Objection {
  if (condition.type === 'Progressing') return objectionOfProgressing(condition);
  return condition.status === 'True' ? objectionIfTrue(condition) : objectionIfNotTrue(condition);
}

/** The conditions that bear on readiness, the summary first. */
function relevant(conditions: StatusCondition[]): StatusCondition[] {
  const summary = summaryOf(conditions);
  // The other conditions are ignored if the summary condition is True, or if a paused feature explains them.
  const areDetailsMoot =
    summary?.status === 'True' || conditions.some(({ meaning, status }) => meaning === 'paused' && status === 'True');
  const others = conditions.filter(({ type, status, reason = '', isAdvisory }) => {
    if (status === 'True') return !(areDetailsMoot && PAST_OR_PLANNED.test(type));
    return !isAdvisory && !SWITCHED_OFF.test(reason) && (!areDetailsMoot || ESSENTIAL.test(type));
  });
  return summary ? [summary, ...others] : others;
}

/** Why these conditions say that the object does not work. A fault is reported before work in progress. */
export function conditionProblem(conditions: StatusCondition[]): string | undefined {
  const objecting = relevant(conditions).filter(objectionOf);
  const worst = objecting.find((condition) => objectionOf(condition) === 'broken') ?? objecting[0];
  return worst && describe(worst);
}
