/** Keeps the names that Pulumi gave, and says which of its objects to adopt. */

import { readDocuments } from '../objects/documents.js';
import { KubelatheError } from '../objects/errors.js';
import { fieldAt, isFields } from '../objects/object.js';
import { readTextFile } from '../program/inputs.js';
import { keyOfUrn } from './names.js';

export class Takeover {
  /** What the stack remembers: by the key of a URN, Pulumi's name, and after a space the name that it stands in for. */
  readonly memo: Record<string, string>;
  /** `Kind/id` of each object that Pulumi deployed and the program has not been seen to have. */
  readonly unclaimed = new Set<string>();
  readonly #deployed = new Set<string>();

  constructor(memo: Record<string, string>, file: string | undefined, project: string, stack: string) {
    this.memo = { ...memo };
    if (file === undefined) return;
    const fail = (message: string, hint?: string): KubelatheError =>
      new KubelatheError('unreadable-input', message, { location: { file }, hint });
    const { resources, pending_operations: pending } =
      [fieldAt(readDocuments(readTextFile(file), file)[0]?.value, 'deployment')].find(isFields) ?? {};
    if (!Array.isArray(resources)) throw fail('this is not what `pulumi stack export` writes');
    if (Array.isArray(pending) && pending.length > 0)
      throw fail('the last run of Pulumi was interrupted', 'Run `pulumi refresh`, and export the stack again.');
    for (const { urn, type, id, custom, external, delete: isSuperseded } of resources.filter(isFields)) {
      if (typeof urn !== 'string' || !urn.startsWith(`urn:pulumi:${stack}::${project}::`))
        throw fail(`this is not the export of the stack ${stack} of the project ${project}`);
      if (!custom || external || isSuperseded || typeof id !== 'string' || String(type).startsWith('pulumi:')) continue;
      if (!String(type).startsWith('kubernetes:'))
        throw fail(`the stack has a resource of the type ${String(type)}, which is not supported`);
      const label = `${String(type).split(':').at(-1)}/${id}`;
      this.memo[keyOfUrn(urn)] ??= id.slice(id.indexOf('/') + 1);
      this.#deployed.add(label);
      if (!String(type).endsWith('Patch')) this.unclaimed.add(label);
    }
  }

  /** Pulumi's name stays for as long as the automatic one would: a ConfigMap's changes with its data. */
  nameFor(urn: string, automatic: string, formerKeys: readonly string[]): string {
    const key = [keyOfUrn(urn), ...formerKeys].find((each) => Object.hasOwn(this.memo, each)) ?? '';
    const [theirs, standsFor = automatic] = this.memo[key]?.split(' ') ?? [];
    if (theirs === undefined || standsFor !== automatic) return automatic;
    this.memo[key] = `${theirs} ${automatic}`;
    return theirs;
  }

  claims(kind: string, namespace: string, name: string): boolean {
    const label = [`${kind}/${namespace}/${name}`, `${kind}/${name}`].find((each) => this.#deployed.has(each));
    if (label) this.unclaimed.delete(label);
    return label !== undefined;
  }
}
