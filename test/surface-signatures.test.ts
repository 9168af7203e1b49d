import ts from 'typescript5';
import { expect, test } from 'vitest';
import { breakingChanges, describeExports } from '../scripts/signatures.js';
import { fileWith } from './support/files.js';

const BEFORE = `
  interface Hidden { name: string; mode?: 'a' | 'b'; next?: Hidden }
  type Unwrapped<T> = T extends Array<infer Item> ? Item : T;
  export interface Result { code: 'x' | 'y'; count: number; note?: string }
  export declare function run(input: Hidden, limit?: number): Result;
  export declare function run(input: string): void;
  export declare function watch(listener: (event: { id: number }) => void): Array<{ id: string }>;
  export declare function first<Value extends object>(value: Value): Unwrapped<Value>;
  export declare class Client { constructor(url: string); close(): void; private socket }
  export {};
`;

function signaturesOf(text) {
  const file = fileWith('module.d.ts', text);
  const program = ts.createProgram([file], { strict: true, lib: ['lib.es5.d.ts'], types: [] });
  expect(program.getSyntacticDiagnostics()).toEqual([]);
  const checker = program.getTypeChecker();
  const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  return describeExports(
    checker,
    symbols.map((symbol) => ({ place: symbol.name, symbol })),
  );
}

const recorded = signaturesOf(BEFORE);

function after(old, replacement) {
  expect(BEFORE).toContain(old);
  return signaturesOf(BEFORE.replaceAll(old, replacement));
}

test.each([
  ['a parameter goes', ', limit?: number', '', 'run#1(1): is gone'],
  ['a parameter becomes required', 'limit?:', 'limit:', 'run#1(...): gained (requires 1)'],
  ['a parameter changes type', 'url: string', 'url: number', 'Client (value) new(0): lost string'],
  ['an option goes', "mode?: 'a' | 'b';", '', 'run#1(0).mode: is gone'],
  ['an option is narrowed', "'a' | 'b'", "'a'", "run#1(0).mode: lost 'b'"],
  ['a required option is added', 'name: string;', 'name: string; id: number;', 'run#1(0): gained (requires id)'],
  ['a field of a result goes', 'count: number;', '', 'Result.count: is gone'],
  ['a field of a result becomes optional', 'count:', 'count?:', 'Result.count: gained undefined'],
  ['a field becomes read-only', 'count:', 'readonly count:', 'Result.count: gained (readonly)'],
  ['an overload goes', 'export declare function run(input: string): void;', '', 'run(0): lost string'],
  [
    'an overload is added last',
    'string): void;',
    'string): void; export declare function run(): 1;',
    'run(0): is gone',
  ],
  ['a callback is given less', '{ id: number }', '{}', 'watch(0)(0).id: is gone'],
  ['the items of a result change', '{ id: string }', '{ id: number }', 'watch()[0].id: lost string'],
  ['a constraint is narrowed', 'extends object', 'extends string', 'first<0>: lost object'],
  ['a conditional type changes', '? Item : T', '? Item : never', expect.stringContaining('first(): lost')],
  ['a method goes', 'close(): void;', '', 'Client.close: is gone'],
])('it is a break when %s', (_, old, replacement, problem) => {
  expect(breakingChanges(recorded, after(old, replacement))).toContainEqual(problem);
});

test.each([
  ['Hidden', 'Input'],
  ['Unwrapped', 'ItemOf'],
  ['Value', 'V'],
  ['limit', 'most'],
  ['socket', 'stream'],
  ['interface Hidden { name: string;', 'interface Base { name: string } interface Hidden extends Base {'],
])('the record stays the same when %s becomes %s', (old, replacement) => {
  expect(after(old, replacement)).toEqual(recorded);
});

test.each([
  ['an option is added', 'name: string;', 'name: string; id?: number;'],
  ['an overload is added first', 'note?: string }', 'note?: string } export declare function run(): 1;'],
  ['an option is widened', "'a' | 'b'", "'a' | 'b' | number"],
  ['an option becomes optional', 'name:', 'name?:'],
  ['an optional parameter is added', 'limit?: number', 'limit?: number, more?: string'],
  ['a result gains a field', 'count: number;', 'count: number; total: number;'],
  ['a result gains a code', "'x' | 'y'", "'x' | 'y' | 'z'"],
  ['a field of a result is always there', 'note?:', 'note:'],
])('it is new, and no break, when %s', (_, old, replacement) => {
  const current = after(old, replacement);
  expect(current).not.toEqual(recorded);
  expect(breakingChanges(recorded, current)).toEqual([]);
});
