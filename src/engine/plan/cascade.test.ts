import { expect, test } from 'vitest';
import { STATE_LABEL } from '../inventory/state-objects.js';
import { dependentsOf, lossesOf } from './cascade.js';

const WIDGETS = { apiVersion: 'example.com/v1', kind: 'Widget' };
const PVCS = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };

/** An object's name is its UID too. */
function object(type, name, owners = [], metadata = {}) {
  const ownerReferences = owners.map(({ apiVersion, kind, metadata: { uid } }) => ({ apiVersion, kind, uid }));
  return {
    ...(typeof type === 'string' ? { apiVersion: 'v1', kind: type } : type),
    metadata: { name, uid: name, namespace: 'shop', ownerReferences, ...metadata },
  };
}
const shop = object('Namespace', 'shop', [], { namespace: undefined });
const crd = object({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' }, 'crd', [], {
  namespace: undefined,
});
const [a, b] = [object('ConfigMap', 'a'), object('ConfigMap', 'b')];
const child = object('Pod', 'child', [a]);
const shared = object('Pod', 'shared', [a, b]);
const widget = object(WIDGETS, 'widget', [a]);
const statefulSet = (whenDeleted) => ({
  ...object({ apiVersion: 'apps/v1', kind: 'StatefulSet' }, 'db'),
  spec: {
    persistentVolumeClaimRetentionPolicy: { whenDeleted },
    volumeClaimTemplates: [{ metadata: { name: 'data' } }],
  },
});
const pvcs = [object(PVCS, 'data-db-0'), object(PVCS, 'data-db-other-0')];
const state = (stack) => object('ConfigMap', stack, [], { labels: { [STATE_LABEL]: stack } });

function cascade(deleted, objects, unlisted = []) {
  const listed = {
    objects: new Map([...deleted, ...objects].map((each) => [each.metadata.uid, each])),
    unlisted,
    kindDefinedBy: () => WIDGETS,
  };
  const dependents = dependentsOf(listed, deleted, deleted);
  return { dependents, losses: lossesOf({ stack: 'app', namespace: 'shop' }, listed, deleted, dependents) };
}

// The dependents are written as `cause>dependent`, and the losses by name.
test.for([
  ['an unrelated object stays', [a], [b], '', ''],
  ['ownerReferences chain', [a], [child, object('Pod', 'grandchild', [child])], 'a>child a>grandchild', ''],
  ['an object stays while one owner does', [a], [b, shared], '', ''],
  ['an object goes with its last owner', [a, b], [shared], 'a>shared', ''],
  ['a PVC is a loss, though owned', [a], [child, object(PVCS, 'pvc', [child])], 'a>child a>pvc', 'pvc'],
  ['a PVC is a loss, though planned', [object(PVCS, 'pvc')], [], '', 'pvc'],
  ['a terminating PVC is no loss', [a], [object(PVCS, 'pvc', [a], { deletionTimestamp: 'now' })], 'a>pvc', ''],
  ['whenDeleted: Delete takes PVCs', [statefulSet('Delete')], pvcs, 'db>data-db-0', 'data-db-0'],
  ['whenDeleted: Retain leaves them', [statefulSet('Retain')], pvcs, '', ''],
  ['a Namespace takes its contents', [shop], [a, object('Pod', 'far', [], { namespace: 'other' })], 'shop>a', 'a'],
  ['an owner is blamed before the Namespace', [shop, a], [child], 'a>child', ''],
  ["the cluster's own objects are no loss", [shop], [object('ServiceAccount', 'default')], 'shop>default', ''],
  ["only another stack's state is a loss", [shop], [state('app'), state('other')], 'shop>app shop>other', 'other'],
  [
    'a CRD takes the objects of its group and kind',
    [crd],
    [object(WIDGETS, 'w'), object({ ...WIDGETS, apiVersion: 'example.org/v1' }, 'namesake')],
    'crd>w',
    'w',
  ],
])('%s', ([, deleted, objects, expectedDependents, expectedLosses]) => {
  const { dependents, losses } = cascade(deleted, objects);
  expect(dependents.map((each) => `${each.cause.metadata.name}>${each.object.metadata.name}`).join(' ')).toBe(
    expectedDependents,
  );
  expect(losses.map((loss) => loss.object.name).join(' ')).toBe(expectedLosses);
});

const inShop = (type, forbidden = false) => ({ ...type, namespace: 'shop', forbidden });

test.for([
  ['any kind in a Namespace', shop, [], inShop(WIDGETS, true), 'Widget'],
  ['no kind in another namespace', shop, [], { ...WIDGETS, namespace: 'other' }, undefined],
  ['an API that discovery missed', shop, [], { apiVersion: 'example.com/v1' }, 'the kinds of example.com/v1'],
  ['the kind of a CRD', crd, [], WIDGETS, 'Widget'],
  ['PVCs, if their LIST failed', a, [], inShop(PVCS), PVCS.kind],
  ['no PVCs that RBAC hides', a, [], inShop(PVCS, true), undefined],
  ["a StatefulSet's PVCs that RBAC hides", statefulSet('Delete'), [], inShop(PVCS, true), PVCS.kind],
  ['the kind of the owner of a PVC', a, [object(PVCS, 'pvc', [widget])], inShop(WIDGETS), 'Widget'],
  ['no other kind', a, [object(PVCS, 'pvc')], inShop(WIDGETS), undefined],
])('of what cannot be listed, a loss is %s', ([, deleted, objects, unlisted, expected]) => {
  const { losses } = cascade([deleted], objects, [unlisted]);
  expect(losses.map(({ message }) => message.split('cannot be listed: ')[1])).toEqual(expected ? [expected] : []);
});
