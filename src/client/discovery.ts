import { KubelatheError, messageOf } from '../base/errors.js';
import { ignoreStatus } from './api-error.js';
import type { Sender } from './transport.js';

/** A kind as one API version of a cluster serves it. */
export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  verbs: string[];
  subresources: string[];
}

export interface DiscoveryResult {
  /** Every kind in every version. Within a group, the version that the server prefers comes first. */
  resources: Resource[];
  /** API versions that are registered and do not answer, such as an APIService with no backend. */
  failures: { apiVersion: string; message: string }[];
}

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean; verbs: string[] | null }[] | null;
}

/** Enough for a transient failure, and few enough that a broken APIService delays nothing for long. */
const RETRIES = 3;

export function apiPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion.split('/').map(encodeURIComponent).join('/')}`;
}

/** Learns what a cluster serves. It asks only about the API versions in use, so a broken one stops no other. */
export class Discovery {
  readonly #transport: Sender;
  readonly #answers = new Map<string, Promise<Resource[]>>();

  constructor(transport: Sender) {
    this.#transport = transport;
  }

  /** The kind, or `undefined` if it is not served. A miss is not cached: a CRD may be created later. */
  async find(apiVersion: string, kind: string): Promise<Resource | undefined> {
    const answer = this.#answers.get(apiVersion) ?? this.#ask(apiVersion);
    this.#answers.set(apiVersion, answer);
    let found: Resource | undefined;
    try {
      found = (await answer).find((resource) => resource.kind === kind);
    } finally {
      if (!found && this.#answers.get(apiVersion) === answer) this.#answers.delete(apiVersion);
    }
    return found;
  }

  async require(apiVersion: string, kind: string): Promise<Resource> {
    const found = (await this.find(apiVersion, kind)) ?? (await this.find(apiVersion, kind));
    if (found) return found;
    throw new KubelatheError('unknown-kind', `the cluster does not serve ${kind} in ${apiVersion}`, {
      hint: 'Check the spelling and the API version, or install the CustomResourceDefinition.',
    });
  }

  /** The API versions of one group or of all, each group's preferred one first. */
  async apiVersions(group?: string): Promise<string[]> {
    if (group === '') return ['v1'];
    const { groups } = await this.#transport.json<{ groups: { name: string; versions: { groupVersion: string }[] }[] }>(
      { path: '/apis' },
    );
    const chosen = groups.filter(({ name }) => group === undefined || name === group);
    return [
      ...(group ? [] : ['v1']),
      ...chosen.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion)),
    ];
  }

  async all(group?: string): Promise<DiscoveryResult> {
    const failures: DiscoveryResult['failures'] = [];
    const lists = (await this.apiVersions(group)).map((apiVersion) =>
      this.#ask(apiVersion).catch((error: unknown) => {
        failures.push({ apiVersion, message: messageOf(error) });
        return [];
      }),
    );
    return { resources: (await Promise.all(lists)).flat(), failures };
  }

  async #ask(apiVersion: string): Promise<Resource[]> {
    const list = await this.#transport
      .json<ResourceList>({ path: apiPath(apiVersion), retries: RETRIES })
      .catch(ignoreStatus(404));
    const entries = list?.resources ?? [];
    return entries
      .filter(({ name }) => !name.includes('/'))
      .map(({ name: plural, kind, namespaced, verbs }) => ({
        apiVersion,
        kind,
        plural,
        namespaced,
        verbs: verbs ?? [],
        subresources: entries
          .filter(({ name }) => name.startsWith(`${plural}/`))
          .map(({ name }) => name.slice(plural.length + 1)),
      }));
  }
}
