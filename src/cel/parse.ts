import { fail } from './errors.js';
import { type Token, tokenize } from './tokens.js';
import type { Value } from './values.js';

/** An operator is a call of its symbol. An `optional` part is written with `?`. */
export type Node =
  | { type: 'literal'; value: Value }
  | { type: 'name'; name: string }
  | { type: 'select'; of: Node; field: string; optional: boolean }
  | { type: 'index'; of: Node; key: Node; optional: boolean }
  | { type: 'call'; name: string; args: Node[] }
  | { type: 'list'; items: { value: Node; optional: boolean }[] }
  | { type: 'map'; items: { key: Node; value: Node; optional: boolean }[] };

const LEVELS = [['||'], ['&&'], ['==', '!=', '<', '<=', '>', '>=', 'in'], ['+', '-'], ['*', '/', '%']];
/** A call on one of these names is a call of a function in a library. */
const LIBRARIES =
  /^(?:optional\.(?:of|ofNonZeroValue|none|unwrap)|(?:sets|strings|lists|math|base64|cel)\.\w+|ip\.isCanonical|format\.(?!validate)\w+)$/;
const MOST_DEPTH = 250;
const MOST_TOKENS = 20_000;

export function parse(source: string): Node {
  return new Parser(tokenize(source)).whole();
}

class Parser {
  readonly #tokens: Token[];
  #next = 0;
  #depth = 0;

  constructor(tokens: Token[]) {
    this.#tokens = tokens;
  }

  whole(): Node {
    if (this.#tokens.length > MOST_TOKENS) fail('is too long');
    const node = this.#expression();
    return this.#next < this.#tokens.length ? this.#unexpected() : node;
  }

  #expression(): Node {
    const depth = this.#depth;
    this.#deepen();
    let node = this.#binary(0);
    if (this.#take('?')) {
      const then = this.#binary(0);
      this.#expect(':');
      node = { type: 'call', name: '?:', args: [node, then, this.#expression()] };
    }
    this.#depth = depth;
    return node;
  }

  #binary(level: number): Node {
    const symbols = LEVELS[level];
    if (!symbols) return this.#unary();
    const depth = this.#depth;
    let node = this.#binary(level + 1);
    for (let name = this.#take(...symbols); name; name = this.#take(...symbols)) {
      const right = this.#binary(level + 1);
      // A chain of && or || is one call, however long it is.
      if (level < 2 && node.type === 'call' && node.name === name) node.args.push(right);
      else node = { type: 'call', name, args: [node, right] };
      if (level >= 2) this.#deepen();
    }
    this.#depth = depth;
    return node;
  }

  #unary(): Node {
    const depth = this.#depth;
    const symbol = this.#take('!', '-');
    if (symbol) this.#deepen();
    const node: Node = symbol
      ? { type: 'call', name: symbol === '-' ? '-_' : '!', args: [this.#unary()] }
      : this.#member();
    this.#depth = depth;
    return node;
  }

  #member(): Node {
    let node = this.#primary();
    for (let symbol = this.#take('.', '['); symbol; symbol = this.#take('.', '[')) {
      this.#deepen();
      const optional = this.#take('?') !== undefined;
      if (symbol === '[') {
        node = { type: 'index', of: node, key: this.#expression(), optional };
        this.#expect(']');
        continue;
      }
      const field = this.#name();
      if (optional || !this.#take('(')) node = { type: 'select', of: node, field, optional };
      else {
        const args = this.#until(')', () => this.#expression());
        const qualified: string = node.type === 'name' ? `${node.name}.${field}` : '';
        node = LIBRARIES.test(qualified)
          ? { type: 'call', name: qualified, args }
          : { type: 'call', name: field, args: [node, ...args] };
      }
    }
    return node;
  }

  #primary(): Node {
    const token = this.#tokens[this.#next];
    if (token?.type === 'literal') {
      this.#next++;
      return { type: 'literal', value: token.value };
    }
    if (this.#take('(')) {
      const node = this.#expression();
      this.#expect(')');
      return node;
    }
    if (this.#take('['))
      return {
        type: 'list',
        items: this.#until(']', () => ({ optional: this.#take('?') !== undefined, value: this.#expression() })),
      };
    if (this.#take('{')) {
      const items = this.#until('}', () => {
        const [optional, key] = [this.#take('?') !== undefined, this.#expression()];
        this.#expect(':');
        return { optional, key, value: this.#expression() };
      });
      return { type: 'map', items };
    }
    this.#take('.');
    const name = this.#name();
    return this.#take('(')
      ? { type: 'call', name, args: this.#until(')', () => this.#expression()) }
      : { type: 'name', name };
  }

  #until<T>(close: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.#take(close)) {
      items.push(read());
      if (!this.#take(',')) {
        this.#expect(close);
        break;
      }
    }
    return items;
  }

  #name(): string {
    const token = this.#tokens[this.#next];
    if (token?.type !== 'name') return this.#unexpected();
    this.#next++;
    return token.text;
  }

  #take(...symbols: string[]): string | undefined {
    const token = this.#tokens[this.#next];
    if (token?.type !== 'symbol' || !symbols.includes(token.text)) return undefined;
    this.#next++;
    return token.text;
  }

  #expect(symbol: string): void {
    if (!this.#take(symbol)) this.#unexpected();
  }

  #deepen(): void {
    if (++this.#depth > MOST_DEPTH) fail(`is nested more than ${MOST_DEPTH} deep`);
  }

  #unexpected(): never {
    const token = this.#tokens[this.#next];
    return fail(token ? `has an unexpected ${token.text}` : 'ends too soon');
  }
}
