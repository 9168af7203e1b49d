/** An object of the program, on its way to the cluster. */

import type { Resource } from '../../client/discovery.js';
import type { FieldPath } from '../../objects/field-path.js';
import type { Identity, IdentityKey } from '../../objects/identity.js';
import type { Manifest } from '../../objects/object.js';
import type { ObjectPolicy } from '../../program/authoring/options.js';
import type { Declared } from '../../program/collection.js';
import type { Evaluated } from '../../program/resolve/evaluator.js';
import type { SecretTemplate } from '../../program/resolve/secret-template.js';
import type { SecretsMet } from '../../program/resolve/stand-ins.js';

export interface ScopedObject extends Declared {
  key: IdentityKey;
  identity: Identity;
  /** How the cluster serves it now. Absent if that waits for a CRD of this run. */
  resource: Resource | undefined;
}

/** An object that the program wants, in the form in which it is applied. */
export interface DesiredObject extends ScopedObject, Omit<Evaluated<Manifest>, 'value'> {
  policy: ObjectPolicy;
  /** The keys of the members that must be ready first. */
  after: readonly IdentityKey[];
  /** The fields that are somebody else's to change once it exists. */
  ignore: readonly FieldPath[];
  /** The OpenAPI schema of a custom resource that has nulls. */
  schema?: unknown;
  /** Set if an autoscaler had its replicas until now. */
  reclaimsReplicas?: boolean;
  /** The digest of its manifest. Absent if a value is unknown, or is secret and there is no key. */
  desiredHash: string | undefined;
  /** For each of `secretPaths`, how its text is made of `secretValues`, if that can be told. */
  templates: (SecretTemplate | undefined)[];
  secretValues: SecretsMet['values'] | undefined;
  /** See `InventoryEntry`. Absent if it would equal `wanted`. */
  redactedHash: string | undefined;
}
