/** The health of a custom resource, from the shape of its status. docs/health.md gives the rules. */
import { fieldAt, type Fields, isFields, type KubeObject } from '../../objects/object.js';
import { failed, type Health, isStale, progressing, READY, UNSEEN } from './conditions.js';
import { ruleFor } from './custom/kinds.js';
import {
  conditionProblem,
  conditionsOf,
  generationOf,
  saysPaused,
  type StatusCondition,
} from './custom/status-conditions.js';
import {
  describePhase,
  errorProblem,
  flagProblem,
  fractionProblem,
  type Phase,
  phaseProblem,
  phasesOf,
  replicaProblem,
  strategiesOf,
} from './custom/status-fields.js';
import { attachmentHealth, partProblem, saysWorking } from './custom/status-parts.js';
import { asGeneration, asText } from './custom/values.js';

/** An object, with its status parsed once. */
interface Reading {
  object: KubeObject;
  status: Fields;
  conditions: StatusCondition[];
  phases: Phase[];
  /** The generation that the status describes, if the status says so. */
  observed: number | undefined;
}

const PAUSED: Health = { state: 'ready', message: 'paused' };

/** A custom resource is ready unless its status says otherwise, in words that custom/vocabulary.ts knows. */
export function customHealth(object: KubeObject): Health {
  if (isAskedToPause(object)) return PAUSED;
  const status = fieldAt(object, 'status');
  if (!isFields(status)) return READY;
  const conditions = conditionsOf(status);
  const observed = generationOf(conditions) ?? asGeneration(status.observedGeneration);
  const reading = { object, status, conditions, phases: phasesOf(status, object.kind), observed };
  if (reportsPause(reading)) return PAUSED;
  if (!isCurrent(object, observed)) return UNSEEN;

  const verdict = ruleFor(object)?.(object, status) ?? finalFailure(reading);
  if (verdict) return verdict;
  const problem = problemOf(reading);
  return problem ? progressing(problem) : (attachmentHealth(object, status) ?? READY);
}

function isCurrent(object: KubeObject, observed: number | undefined): boolean {
  return observed === undefined || !isStale(object, observed);
}

function isAskedToPause(object: KubeObject): boolean {
  const spec = fieldAt(object, 'spec');
  return (
    [spec, ...strategiesOf(spec)].some((holder) =>
      ['paused', 'pause', 'suspend', 'suspended'].some((name) => fieldAt(holder, name) === true),
    ) ||
    Object.entries(object.metadata?.annotations ?? {}).some(
      ([name, value]) => /\/(?:paused|pause-reconciliation|reconcile-paused)$/.test(name) && value !== 'false',
    )
  );
}

/** A pause reported for an earlier generation does not count: the present generation may be the one that ends it. */
function reportsPause({ object, conditions, phases, observed }: Reading): boolean {
  return (
    conditions.some((condition) => saysPaused(condition) && isCurrent(object, condition.generation ?? observed)) ||
    (isCurrent(object, observed) && phases.some(({ meaning, isOverall }) => isOverall && meaning === 'paused'))
  );
}

/** A failure that waiting cannot fix. Many operators retry from the phase `Failed`, so a phase alone is not one. */
function finalFailure({ object, status, conditions, phases, observed }: Reading): Health | undefined {
  const stalled = conditions.find(({ type, status: value }) => type === 'Stalled' && value === 'True');
  if (stalled && isCurrent(object, stalled.generation)) return failed(stalled);

  const hasEnded = ['completionTime', 'completionTimestamp', 'completedAt', 'finishedAt'].some((name) =>
    asText(status[name]),
  );
  const isOfThisSpec = observed !== undefined || fieldAt(object, 'metadata', 'generation') === 1;
  if (!hasEnded || !isOfThisSpec) return undefined;
  const phase = phases.find(({ isOverall, value }) => isOverall && /^failed$/i.test(value));
  if (phase) return failed({ message: describePhase(phase) });
  const outcome = conditions.find(({ type, status: value }) => type === 'Succeeded' && value === 'False');
  return outcome && failed(outcome);
}

function problemOf({ object, status, conditions, phases }: Reading): string | undefined {
  const overall = phases.filter(({ isOverall }) => isOverall);
  const problem =
    conditionProblem(conditions) ??
    phaseProblem(overall) ??
    replicaProblem(fieldAt(object, 'spec'), status) ??
    fractionProblem(status);
  if (problem !== undefined || saysWorking(conditions, phases)) return problem;
  // A paused part, such as the job of a FlinkDeployment, explains why other parts are down.
  if (phases.some(({ meaning }) => meaning === 'paused')) return undefined;
  return errorProblem(status) ?? flagProblem(status) ?? phaseProblem(phases) ?? partProblem(status);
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
