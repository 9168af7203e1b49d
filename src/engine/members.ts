import type { Resource } from '../client/discovery.js';
import { KubelatheError } from '../objects/errors.js';
import { displayName, groupOf, type Identity, identityOf, keyOf } from '../objects/identity.js';
import { fieldAt, type Manifest } from '../objects/object.js';
import { stringsAt } from '../objects/pod-spec.js';
import { type Declared, distinct } from '../program/collection.js';
import { referenceTo } from './live.js';
import { MEMBER_LABEL } from './ownership.js';
import { foldStringData, isSecret, LAST_APPLIED } from './secrets.js';
import type { Session } from './session.js';
import { isRecordName } from './state/records.js';

/** An object that the program wants, in the form in which it is applied. */
export interface Member extends Declared {
  key: string;
  identity: Identity;
  /** How the cluster serves it now. Absent if that waits for a CRD of this run. */
  resource: Resource | undefined;
}

/** What the server sets. It is there when the input came from `kubectl get`, and would defeat our own guards. */
const SERVER_FIELDS = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];

export function isDefinition({ apiVersion, kind }: Pick<Manifest, 'apiVersion' | 'kind'>): boolean {
  return kind === 'CustomResourceDefinition' && apiVersion.startsWith('apiextensions.k8s.io/');
}

/** `group/Kind` of the kind that a CRD defines. */
export function definedKind(definition: unknown): string {
  return `${String(fieldAt(definition, 'spec', 'group'))}/${String(fieldAt(definition, 'spec', 'names', 'kind'))}`;
}

/** Settles each object's namespace, labels it as the stack's, and refuses kinds that the cluster will not know. */
export async function prepareMembers(session: Session, objects: readonly Declared[]): Promise<Member[]> {
  const definitions = new Map(
    objects
      .map(({ manifest }) => manifest)
      .filter(isDefinition)
      .map((manifest) => [definedKind(manifest), manifest]),
  );
  const kinds = new Map(objects.map(({ manifest }) => [`${manifest.apiVersion}/${manifest.kind}`, manifest]));
  const resources = new Map(
    await Promise.all([...kinds].map(async ([key, kind]) => [key, await session.client.resource(kind)] as const)),
  );

  const members: Member[] = [];
  for (const declared of objects) {
    const { apiVersion, kind } = declared.manifest;
    const resource = resources.get(`${apiVersion}/${kind}`);
    const definition = definitions.get(`${groupOf(declared.manifest)}/${kind}`);
    if (!resource && !serves(definition, apiVersion)) throw await unknownKind(session, declared);
    const namespaced = resource?.namespaced ?? fieldAt(definition, 'spec', 'scope') !== 'Cluster';
    const manifest = normalize(session, declared, namespaced, resource?.subresources.includes('status') ?? false);
    const identity = identityOf(manifest);
    members.push({ manifest, origin: declared.origin, identity, key: keyOf(identity), resource });
  }
  return distinct(members);
}

function serves(definition: Manifest | undefined, apiVersion: string): boolean {
  const versions = [
    ...stringsAt(definition, ['spec', 'versions', 'name']),
    ...stringsAt(definition, ['spec', 'version']),
  ];
  return versions.some((version) => apiVersion.endsWith(`/${version}`));
}

function normalize(session: Session, declared: Declared, namespaced: boolean, hasStatusEndpoint: boolean): Manifest {
  const manifest = isSecret(declared.manifest) ? foldStringData(declared) : { ...declared.manifest };
  if (isRecordName(manifest)) {
    throw new KubelatheError(
      'invalid-object',
      `${displayName(referenceTo(manifest))} has a name that is kept for the state of stacks`,
      { location: declared.origin() },
    );
  }
  const { namespace, annotations, ...metadata } = manifest.metadata;
  for (const field of SERVER_FIELDS) delete metadata[field];
  const { [LAST_APPLIED]: _, ...kept } = annotations ?? {};
  manifest.metadata = {
    ...metadata,
    ...(namespaced && { namespace: namespace || session.namespace }),
    ...(Object.keys(kept).length > 0 && { annotations: kept }),
    labels: { ...metadata.labels, [MEMBER_LABEL]: session.id },
  };
  if (hasStatusEndpoint) delete manifest.status;
  return manifest;
}

async function unknownKind({ client }: Session, { manifest, origin }: Declared): Promise<KubelatheError> {
  const { resources } = await client.discover();
  const similar = resources.filter(({ kind }) => kind.toLowerCase() === manifest.kind.toLowerCase());
  return new KubelatheError(
    'unknown-kind',
    `${displayName(referenceTo(manifest))}: the cluster does not serve ${manifest.kind} in ${manifest.apiVersion}`,
    {
      location: origin(),
      hint:
        similar.length > 0
          ? `It serves ${similar.map(({ kind, apiVersion }) => `${kind} in ${apiVersion}`).join(' and ')}.`
          : 'Check the spelling, or add its CustomResourceDefinition to the program.',
    },
  );
}
