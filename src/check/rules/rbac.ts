/** RBAC: Roles, ClusterRoles and their bindings. */

import type * as rbac from '../../generated/api/rbac/v1.js';
import type { Check } from '../field-context.js';
import { pathSegment, subdomain } from './forms.js';
import { demand, forbid, isSet, need, oneOf, optional, rules, type RuleSet } from './vocabulary.js';

const ownGroup = oneOf('rbac.authorization.k8s.io');

const oneKindOfTarget: Check<rbac.PolicyRule> = (rule, at) => {
  if (!isSet(rule.nonResourceURLs)) demand(rule, at, 'in a rule for resources', 'apiGroups', 'resources');
  else if (at.validation.kind === 'Role') forbid(rule, at, 'in a Role', 'nonResourceURLs');
  else forbid(rule, at, 'together with nonResourceURLs', 'apiGroups', 'resources', 'resourceNames');
};

const subjectFitsKind: Check<rbac.Subject> = (subject, at) => {
  const { kind, name, apiGroup } = subject;
  if (kind !== 'ServiceAccount') return optional(ownGroup)(apiGroup ?? '', at.in('apiGroup'));
  if (at.validation.kind === 'ClusterRoleBinding')
    demand(subject, at, 'of a ServiceAccount in a ClusterRoleBinding', 'namespace');
  forbid(subject, at, 'for a ServiceAccount', 'apiGroup');
  return optional(subdomain)(name, at.in('name'));
};

export const rbacRules: RuleSet = {
  PolicyRule: rules<rbac.PolicyRule>({}, oneKindOfTarget),
  AggregationRule: rules<rbac.AggregationRule>({ clusterRoleSelectors: need() }),
  RoleRef: rules<rbac.RoleRef>({
    apiGroup: optional(ownGroup),
    kind: (kind, at) => oneOf('ClusterRole', ...(at.validation.kind === 'RoleBinding' ? ['Role'] : []))(kind, at),
    name: pathSegment,
  }),
  Subject: rules<rbac.Subject>({ kind: oneOf('ServiceAccount', 'User', 'Group') }, subjectFitsKind),
};
