/** The OpenAPI schemas of custom resources, which are read only for the few objects that need one. */

import { ignoreStatus } from '../../client/api-error.js';
import { crdGroupKind, isCrd } from '../../objects/crd.js';
import { valueAt } from '../../objects/field-path.js';
import { fieldAt } from '../../objects/object.js';
import type { ScopedObject } from '../model/desired.js';
import type { Session } from '../session/session.js';

const CRD = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

/** From the CRD of the program or an earlier run, else from the cluster's, else from the OpenAPI document that needs no RBAC permission. */
export async function readSchema(
  { client, upstream }: Session,
  { manifest, resource }: ScopedObject,
  program: Iterable<ScopedObject>,
): Promise<unknown> {
  const [group, version] = manifest.apiVersion.split('/');
  const own = [...program].find(
    (each) => isCrd(each.manifest) && crdGroupKind(each.manifest) === `${group}/${manifest.kind}`,
  );
  const crd =
    own?.manifest ??
    upstream?.crdOf(`${group}/${manifest.kind}`) ??
    (await client.get(CRD, { name: `${resource?.plural}.${group}` }).catch(ignoreStatus(403, 404)));
  const versions = fieldAt(crd, 'spec', 'versions');
  if (Array.isArray(versions)) return valueAt(versions, [{ name: version }, 'schema', 'openAPIV3Schema']);
  const document = await client
    .request({ path: `/openapi/v3/apis/${manifest.apiVersion}` })
    .catch(ignoreStatus(403, 404, 503));
  return fieldAt(
    document,
    'components',
    'schemas',
    [group?.split('.').toReversed(), version, manifest.kind].flat().join('.'),
  );
}
