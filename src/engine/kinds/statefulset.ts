/** A StatefulSet's PVCs. */

import { type FieldPath, stringsAt } from '../../objects/field-path.js';
import { isKind } from '../../objects/identity.js';
import { fieldAt, type UntypedObject } from '../../objects/object.js';
import type { LiveObject } from '../model/live.js';

export function deletesClaims(object: UntypedObject | undefined, when: 'whenDeleted' | 'whenScaled'): boolean {
  return fieldAt(object, 'spec', 'persistentVolumeClaimRetentionPolicy', when) === 'Delete';
}

export function claimPrefixes(set: UntypedObject): string[] {
  return stringsAt(set, ['spec', 'volumeClaimTemplates', 'metadata', 'name']).map(
    (template) => `${template}-${set.metadata?.name}-`,
  );
}

export function isClaimOf(set: LiveObject, object: LiveObject): boolean {
  return (
    isKind(object, 'PersistentVolumeClaim') &&
    object.metadata.namespace === set.metadata.namespace &&
    claimPrefixes(set).includes(object.metadata.name.replace(/\d+$/, ''))
  );
}

/** Whether a field is one that the API server fills into a claim template. The list is atomic, so these look like ours. */
export function isTemplateDefault(path: FieldPath, value: unknown): boolean {
  const [, list, , field, inner] = path;
  if (list !== 'volumeClaimTemplates') return false;
  return field === 'spec'
    ? inner === 'volumeMode' && value === 'Filesystem'
    : field === 'apiVersion' || field === 'kind' || field === 'status';
}
