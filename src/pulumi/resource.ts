/** Pulumi's resource tree. Members that begin with `__` are for this layer alone. */

import type { Fields } from '../objects/object.js';
import { deriveOpaque } from '../program/authoring/references.js';
import type { Connection } from '../program/program.js';
import { output } from './combinators.js';
import { type Evaluation, evaluation, unsupported } from './context.js';
import type { Input, Inputs, Output } from './output.js';
import { isPending, settle } from './settled.js';

export interface Alias {
  name?: Input<string>;
  type?: Input<string>;
  parent?: Resource | Input<string>;
  stack?: Input<string>;
  project?: Input<string>;
}

export interface ResourceTransformArgs {
  custom: boolean;
  type: string;
  name: string;
  props: Inputs;
  opts: CustomResourceOptions;
}

export type ResourceTransformResult = Pick<ResourceTransformArgs, 'props' | 'opts'>;
export type ResourceTransform = (
  args: ResourceTransformArgs,
) => Promise<ResourceTransformResult | undefined> | ResourceTransformResult | undefined;
export type ResourceTransformationArgs = ResourceTransformArgs & { resource: Resource };
export type ResourceTransformationResult = ResourceTransformResult;
export type ResourceTransformation = (args: ResourceTransformationArgs) => ResourceTransformResult | undefined;

export interface ResourceOptions {
  parent?: Resource;
  provider?: ProviderResource;
  dependsOn?: Input<Input<Resource>[]> | Input<Resource>;
  protect?: boolean;
  retainOnDelete?: boolean;
  ignoreChanges?: string[];
  replaceOnChanges?: string[];
  aliases?: Input<string | Alias>[];
  customTimeouts?: { create?: string; update?: string; delete?: string };
  transformations?: ResourceTransformation[];
  transforms?: ResourceTransform[];
  version?: string;
}

export interface CustomResourceOptions extends ResourceOptions {
  import?: string;
  deleteBeforeReplace?: boolean;
  additionalSecretOutputs?: string[];
}

export interface ComponentResourceOptions extends ResourceOptions {
  providers?: Record<string, ProviderResource> | ProviderResource[];
}

const OPTIONS = new Set(
  'parent provider providers dependsOn protect retainOnDelete ignoreChanges replaceOnChanges aliases customTimeouts transformations transforms version import deleteBeforeReplace additionalSecretOutputs'.split(
    ' ',
  ),
);

export function requireKnownOptions(opts: object): void {
  const [stray] = Object.entries(opts).find(([name, value]) => value !== undefined && !OPTIONS.has(name)) ?? [];
  if (stray) throw unsupported(`the resource option ${stray}`);
}

export abstract class Resource {
  readonly urn: Output<string>;
  readonly __type: string;
  readonly __name: string;
  readonly __urn: string;
  readonly __opts: CustomResourceOptions & ComponentResourceOptions;
  readonly __children: Resource[] = [];
  readonly __evaluation: Evaluation = evaluation();

  constructor(type: string, name: string, opts: ResourceOptions = {}) {
    requireKnownOptions(opts);
    this.__type = type;
    this.__name = name;
    this.__opts = opts;
    const { stack, project } = this.__evaluation;
    this.__urn = `urn:pulumi:${stack}::${project}::${this.__lineage()
      .map((each) => each.__type)
      .toReversed()
      .join('$')}::${name}`;
    this.urn = output(this.__urn);
    opts.parent?.__children.push(this);
  }

  static isInstance(value: unknown): value is Resource {
    return value instanceof this;
  }

  /** This resource, then its ancestors. */
  __lineage(): Resource[] {
    return [this, ...(this.__opts.parent?.__lineage() ?? [])];
  }

  __provider(): ProviderResource | undefined {
    return this.__lineage().flatMap(
      ({ __opts: { provider, providers = [] } }) => provider ?? Object.values(providers),
    )[0];
  }

  /** Whether this resource's objects go to the cluster of this evaluation. */
  __isIncluded(): Promise<boolean> {
    return Promise.resolve(true);
  }

  /** The objects that a dependent of this resource waits for. For a component, those of its children so far. */
  __objects(): Promise<unknown> {
    return Promise.all(this.__children.map((child) => child.__objects()));
  }
}

/** The objects behind resources, which may be in Outputs. */
export async function objectsOf(resources: unknown): Promise<unknown> {
  const open = (known: unknown): Promise<unknown> =>
    Promise.all(
      [known]
        .flat(2)
        .filter((each) => each instanceof Resource)
        .map((each) => each.__objects()),
    );
  // Ignore children that are created later: one of them may depend on the dependent, which would be a cycle.
  if ([resources].flat().every((each) => each === undefined || each instanceof Resource)) return open(resources);
  const { value } = await settle(resources);
  return isPending(value) ? [deriveOpaque(value, open)] : open(value);
}

export class ComponentResource<Args = Inputs> extends Resource {
  constructor(type: string, name: string, _args?: Args, opts: ComponentResourceOptions = {}) {
    super(type, name, opts);
  }

  /** A no-op, since a component's outputs are only ever read through its own fields. */
  protected registerOutputs(_outputs?: unknown): void {}
}

export interface ProviderSettings extends Fields {
  connection: Connection;
  namespace?: string | undefined;
}

export abstract class ProviderResource extends Resource {
  abstract readonly __settings: Promise<ProviderSettings>;
}

/** Pulumi's term for a resource that a provider manages, unrelated to CRDs. Only `@pulumi/kubernetes` types are supported. */
export abstract class CustomResource extends Resource {
  declare readonly id: Output<string>;

  constructor(type: string, name: string, opts?: CustomResourceOptions) {
    if (!type.startsWith('kubernetes:'))
      throw unsupported(`the resource type ${type}`, 'Only Kubernetes resources are supported.');
    super(type, name, opts);
  }
}

export function mergeOptions<T extends ResourceOptions>(first: T | undefined, second: T | undefined): T {
  const merged: Fields = { ...first };
  for (const [name, value] of Object.entries(second ?? {})) {
    const adds =
      merged[name] !== undefined && (name === 'dependsOn' || (Array.isArray(merged[name]) && Array.isArray(value)));
    if (value !== undefined) merged[name] = adds ? [merged[name], value].flat() : value;
  }
  return merged as T;
}
