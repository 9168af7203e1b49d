/** Reads what a custom resource's status says about its parts: parents, listeners, nodes, components. */
import { fieldAt, type Fields, isFields } from '../../../objects/object.js';
import { type Health, isStale, progressing, UNSEEN } from '../conditions.js';
import { conditionProblem, conditionsOf, generationOf, type StatusCondition, summaryOf } from './status-conditions.js';
import { fractionProblem, NOT_PRESENT, type Phase, phaseProblem, phasesOf, replicaProblem } from './status-fields.js';
import { asItems, asText } from './values.js';

type Part = [path: string, fields: Fields];

/** Deeper than this, a status mostly mirrors other objects. */
const DEPTH = 2;

/** The lists in which Gateway API's routes, Gateways and policies report. */
const ATTACHMENTS = ['parents', 'listeners', 'ancestors'];

function itemsOf(path: string, list: unknown): Part[] {
  return asItems(list).map((item, index) => {
    const name = [item, item.parentRef, item.ancestorRef].map((each) => asText(fieldAt(each, 'name'))).find(Boolean);
    return [`${path}[${name ?? index}]`, item];
  });
}

function partsOf(holder: Fields): Part[] {
  return Object.entries(holder)
    .filter(([name]) => name !== 'conditions' && !ATTACHMENTS.includes(name) && !NOT_PRESENT.test(name))
    .flatMap(([name, value]): Part[] => (isFields(value) ? [[name, value]] : itemsOf(name, value)));
}

/** Whether conditions or a phase say that all is well. The controller knows best which details matter. */
export function saysWorking(conditions: StatusCondition[], phases: Phase[]): boolean {
  return (
    summaryOf(conditions)?.status === 'True' ||
    phases.some(({ isOverall, meaning }) => isOverall && meaning === 'working')
  );
}

/** The first part that does not work. */
export function partProblem(holder: Fields, prefix = '', depth = 1): string | undefined {
  for (const [name, part] of partsOf(holder)) {
    const conditions = conditionsOf(part);
    const phases = phasesOf(part).filter(({ isOverall }) => isOverall);
    const own =
      conditionProblem(conditions) ?? phaseProblem(phases) ?? replicaProblem(undefined, part) ?? fractionProblem(part);
    if (own) return `${prefix}${name}: ${own}`;
    const inner =
      depth < DEPTH && !saysWorking(conditions, phases) && partProblem(part, `${prefix}${name}.`, depth + 1);
    if (inner) return inner;
  }
  return undefined;
}

function isFromOlderSpec(object: unknown, entry: Fields): boolean {
  const generation = generationOf(conditionsOf(entry));
  return generation !== undefined && isStale(object, generation);
}

/** A status entry is stale if the spec now names another parentRef, or another listener of that parent. */
function isLeftOver(object: unknown, entry: Fields, entries: Fields[]): boolean {
  const named = asItems(fieldAt(object, 'spec', 'parentRefs'));
  const name = fieldAt(entry, 'parentRef', 'name');
  if (name !== undefined && named.length > 0 && !named.some((reference) => reference.name === name)) return true;
  return (
    isFromOlderSpec(object, entry) &&
    entry.controllerName !== undefined &&
    entries.some((other) => other.controllerName === entry.controllerName && !isFromOlderSpec(object, other))
  );
}

/** Every entry of Gateway API's lists must work, whatever the conditions of the whole object say. */
export function attachmentHealth(object: unknown, status: Fields): Health | undefined {
  const all = ATTACHMENTS.flatMap((name) => itemsOf(name, status[name]));
  const entries = all.map(([, entry]) => entry);
  const present = all.filter(([, entry]) => !isLeftOver(object, entry, entries));
  if (all.length > 0 && present.length === 0) return UNSEEN;
  for (const [path, entry] of present) {
    if (isFromOlderSpec(object, entry)) return UNSEEN;
    const problem = conditionProblem(conditionsOf(entry));
    if (problem) return progressing(`${path}: ${problem}`);
  }
  return undefined;
}
