/** Rules for the widely used kinds whose status the general rules would misread. */
import { groupOf } from '../../../objects/identity.js';
import { fieldAt, type Fields, isFields, type KubeObject } from '../../../objects/object.js';
import { condition, explain, failed, type Health, progressing, READY } from '../conditions.js';
import { asItems, asText } from './values.js';

/** Gets only a status that describes the present generation. If it returns `undefined`, the general rules apply. */
type Rule = (object: unknown, status: Fields) => Health | undefined;

/** An aborted update stays so until a person retries it. A canary at a pause may be waiting for a person too. */
const argoRollout: Rule = (object, status) => {
  // With `workloadRef`, a new pod template changes no generation here, so the abort may be that of the last template.
  if (status.abort === true && !fieldAt(object, 'spec', 'workloadRef')) {
    return failed({ message: asText(status.message) ?? 'the update was aborted' });
  }
  if (asItems(status.pauseConditions).length > 0) return { state: 'ready', message: 'paused' };
  return status.phase === 'Healthy' ? READY : undefined;
};

/** Without automated sync, an Application is `Missing` until a person syncs it. */
const argoApplication: Rule = (object, status) => {
  const automated = fieldAt(object, 'spec', 'syncPolicy', 'automated');
  const isManual = !automated || fieldAt(automated, 'enabled') === false;
  const hasError = asItems(status.conditions).some(({ type }) => asText(type)?.endsWith('Error'));
  return isManual && !hasError && !status.operationState && fieldAt(status, 'health', 'status') === 'Missing'
    ? { state: 'ready', message: 'waiting for a manual sync' }
    : undefined;
};

/** `Fallback` means that the triggers cannot be read, and a fixed replica count is in force. */
const kedaScaledObject: Rule = (object) => {
  const fallback = condition(object, 'Fallback', 'True');
  return fallback && progressing(`Fallback is True: ${explain(fallback)}`);
};

/** With manual approval, an installed operator has a pending InstallPlan whenever a newer version exists. */
const olmSubscription: Rule = (object, status) =>
  status.installedCSV && condition(object, 'InstallPlanPending', 'True')?.reason === 'RequiresApproval'
    ? { state: 'ready', message: 'an upgrade is waiting for approval' }
    : undefined;

/** Crossplane reports `Synced` as soon as the provider has taken the request, and may add `Ready` only later. */
const crossplaneManaged: Rule = (object) =>
  condition(object, 'Synced', 'True') && !condition(object, 'Ready')
    ? progressing('Synced is True, but there is no Ready condition yet')
    : undefined;

const GLOO_STATES = ['Pending', 'Accepted', 'Rejected', 'Warning'];

/** Gloo Edge writes its state as a name or as the number of a protobuf enum, alone or once for each installation. */
const gloo: Rule = (_object, status) => {
  for (const report of isFields(status.statuses) ? Object.values(status.statuses).filter(isFields) : [status]) {
    const state = typeof report.state === 'number' ? GLOO_STATES[report.state] : asText(report.state);
    if (state === undefined || state === 'Accepted' || !GLOO_STATES.includes(state)) continue;
    return progressing([`state is ${state}`, asText(report.reason)].filter(Boolean).join(': '));
  }
  return undefined;
};

/** By `Kind.group`, or by group alone. */
const RULES = new Map<string, Rule>([
  ['Rollout.argoproj.io', argoRollout],
  ['Application.argoproj.io', argoApplication],
  ['ScaledObject.keda.sh', kedaScaledObject],
  ['Subscription.operators.coreos.com', olmSubscription],
  ['gateway.solo.io', gloo],
  ['gloo.solo.io', gloo],
]);

export function ruleFor(object: KubeObject): Rule | undefined {
  // Each Crossplane provider has API groups of its own, and all of their managed resources have this field.
  if (fieldAt(object, 'spec', 'forProvider')) return crossplaneManaged;
  const group = groupOf(object);
  return RULES.get(`${object.kind}.${group}`) ?? RULES.get(group);
}
