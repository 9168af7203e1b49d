import { collections, QUADRATIC } from './collections.js';
import { conversions } from './conversions.js';
import { CelError, CostExceeded, fail, Unsupported } from './errors.js';
import { kubernetes } from './kubernetes.js';
import { operators } from './operators.js';
import type { Node } from './parse.js';
import {
  Box,
  compare,
  isBox,
  type Key,
  keyOf,
  list,
  NONE,
  noOverload,
  position,
  truth,
  unbox,
  type Value,
} from './values.js';

const FUNCTIONS = new Map(Object.entries({ ...operators, ...conversions, ...collections, ...kubernetes }));
export const TYPE_NAMES = new Set([
  'int',
  'uint',
  'double',
  'bool',
  'string',
  'bytes',
  'list',
  'map',
  'null_type',
  'type',
]);
/** The macros, whose first arguments are the names of variables. */
export const MACROS = new Set([
  'all',
  'exists',
  'exists_one',
  'existsOne',
  'filter',
  'map',
  'transformList',
  'transformMap',
  'transformMapEntry',
  'sortBy',
  'optMap',
  'optFlatMap',
]);

type Call = Extract<Node, { type: 'call' }>;

/** The variables that a macro binds, and the expressions that see them. */
export function partsOf({ name, args: [, ...rest] }: Call): { variables: string[]; bodies: Node[] } {
  const count = name.startsWith('transform') || (rest.length === 3 && name !== 'map') ? 2 : 1;
  return {
    variables: rest
      .slice(0, count)
      .map((node) => (node.type === 'name' ? node.name : fail(`${name} needs the name of a variable`))),
    bodies: rest.slice(count),
  };
}

/** A budget that several evaluations may share. As on the server, a step costs one, and so do ten characters or one item. */
export interface Budget {
  left: number;
}

function weight(value: Value): number {
  return typeof value === 'string' || value instanceof Uint8Array
    ? value.length / 10
    : Array.isArray(value)
      ? value.length
      : 0;
}

export class Evaluator {
  readonly #variables: Map<string, Value>;
  readonly #budget: Budget;

  constructor(variables: Record<string, Value>, budget: Budget) {
    this.#variables = new Map(Object.entries(variables));
    this.#budget = budget;
  }

  run(node: Node): Value {
    switch (node.type) {
      case 'literal':
        return node.value;
      case 'name':
        this.#spend(1);
        if (this.#variables.has(node.name)) return this.#variables.get(node.name) ?? null;
        return TYPE_NAMES.has(node.name) ? new Box('type', node.name) : fail(`${node.name} is not declared`);
      case 'select':
        if (node.of.type === 'select' && node.of.field === 'protobuf') return new Box('type', node.field.toLowerCase());
        return this.#lookUp(this.run(node.of), node.field, node.optional);
      case 'index':
        return this.#lookUp(this.run(node.of), this.run(node.key), node.optional);
      case 'list':
        return node.items.map((item) => this.#item(item)).filter((item) => item !== undefined);
      case 'map':
        return new Map(
          node.items
            .map((item) => [keyOf(this.run(item.key)), this.#item(item)] as const)
            .filter((entry): entry is [Key, Value] => entry[1] !== undefined),
        );
      default:
        return this.#call(node);
    }
  }

  #item({ value, optional }: { value: Node; optional: boolean }): Value | undefined {
    return optional ? unbox(this.run(value), 'optional') : this.run(value);
  }

  #lookUp(container: Value, key: Value, optional: boolean): Value {
    this.#spend(1);
    if (isBox(container, 'optional'))
      return container.content === undefined ? NONE : this.#lookUp(container.content, key, true);
    const found =
      container instanceof Map
        ? container.get(keyOf(key))
        : Array.isArray(container)
          ? container[position(key)]
          : optional
            ? undefined
            : noOverload(container);
    if (optional) return new Box('optional', found);
    return found === undefined ? fail(typeof key === 'string' ? `no such key: ${key}` : 'index out of range') : found;
  }

  #call(node: Call): Value {
    const { name, args } = node;
    const [first = { type: 'literal', value: null }, second = first, third = second] = args;
    if (name === '&&' || name === '||') return decide(name === '||', args, (operand) => this.run(operand));
    if (name === '?:') return this.run(truth(this.run(first)) ? second : third);
    if (name === 'has' && first.type === 'select')
      return unbox(this.#lookUp(this.run(first.of), first.field, true), 'optional') !== undefined;
    if (name === 'or' || name === 'orValue') {
      const content = unbox(this.run(first), 'optional');
      return content === undefined ? this.run(second) : name === 'or' ? new Box('optional', content) : content;
    }
    if (MACROS.has(name)) return this.#macro(node, this.run(first));
    const apply = FUNCTIONS.get(name);
    if (!apply) throw new Unsupported(name);
    const values = args.map((argument) => this.run(argument));
    const weights = values.map(weight);
    const [one = 0, other = one] = weights;
    this.#spend(
      1 +
        (QUADRATIC.has(name)
          ? one * other
          : name === 'size'
            ? 0
            : name === '==' || name === '!='
              ? Math.min(one, other)
              : Math.max(0, ...weights)),
    );
    // These functions can build a large result from small inputs, so their cost is charged before they run.
    if (name === 'replace' || name === 'join') this.#spend((one * (weights.at(-1) ?? 0)) / 10);
    const result = apply(...values);
    if (name === 'lists.range' || name === 'replace' || name === 'flatten') this.#spend(weight(result));
    return result;
  }

  #macro(node: Call, range: Value): Value {
    const { name } = node;
    const { variables, bodies } = partsOf(node);
    const [condition = fail(`${name} needs an expression`), result = condition] = bodies;
    const within = (body: Node, [key, item]: [Value, Value]): Value => {
      const shadowed = variables.map((variable) => this.#variables.get(variable));
      variables.forEach((variable, index) =>
        this.#variables.set(variable, index === 0 && (variables.length === 2 || range instanceof Map) ? key : item),
      );
      try {
        this.#spend(1);
        return this.run(body);
      } finally {
        variables.forEach((variable, index) =>
          shadowed[index] === undefined
            ? this.#variables.delete(variable)
            : this.#variables.set(variable, shadowed[index]),
        );
      }
    };
    if (name.startsWith('opt')) {
      const content = unbox(range, 'optional');
      return content === undefined
        ? NONE
        : name === 'optMap'
          ? new Box('optional', within(result, [null, content]))
          : within(result, [null, content]);
    }

    const pairs: [Value, Value][] =
      range instanceof Map ? [...range] : list(range).map((item, index) => [BigInt(index), item]);
    if (name === 'all' || name === 'exists') return decide(name === 'exists', pairs, (pair) => within(condition, pair));
    if (name === 'sortBy')
      return pairs
        .map((pair) => [within(result, pair), pair[1]] as const)
        .toSorted(([a], [b]) => compare(a, b))
        .map(([, item]) => item);
    const filters = bodies.length > 1 || name === 'filter' || name.startsWith('exists');
    const kept = filters ? pairs.filter((pair) => truth(within(condition, pair))) : pairs;
    if (name.startsWith('exists')) return kept.length === 1;
    if (name === 'filter') return kept.map(([key, item]) => (range instanceof Map ? key : item));
    if (name === 'transformMap') return new Map(kept.map((pair) => [keyOf(pair[0]), within(result, pair)]));
    const results = kept.map((pair) => within(result, pair));
    return name === 'transformMapEntry'
      ? new Map(results.flatMap((entries) => (entries instanceof Map ? [...entries] : noOverload(entries))))
      : results;
  }

  #spend(cost: number): void {
    if ((this.#budget.left -= cost) < 0) throw new CostExceeded();
  }
}

/** One decisive operand settles the result, even if another fails. */
function decide<T>(decisive: boolean, operands: readonly T[], valueOf: (operand: T) => Value): boolean {
  let failure: CelError | undefined;
  for (const operand of operands) {
    try {
      if (truth(valueOf(operand)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}
