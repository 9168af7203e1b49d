/** All that users can rely on: each module's exports with their members and signatures, error codes, and each command's flags. */

import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { globSync } from 'tinyglobby';
import ts from 'typescript5';
import { packageFile } from '../src/base/installation.js';
import { buildProgram } from '../src/cli/grammar/program.js';
import { breakingChanges, describeExports, type Export, isForeign, type Signatures } from './signatures.js';

/** Names, joined by spaces, by where they are found. */
export type Surface = Record<string, string>;

export const SURFACE_FILE = packageFile('test', 'surface.json');
export const SIGNATURES_FILE = packageFile('test', 'surface-signatures.json');

/** It reads the built package. */
export function readSurface(): Surface {
  const places = [...moduleSurface(), ...commandSurface(buildProgram(), '$ kubelathe')];
  return Object.fromEntries(places.map(([place, names]) => [place, names.toSorted().join(' ')]));
}

export function recordedSurface(): Surface {
  return JSON.parse(readFileSync(SURFACE_FILE, 'utf8')) as Surface;
}

export function readSignatures(): Signatures {
  return describeExports(compiled().checker, handWrittenExports());
}

export function recordedSignatures(): Signatures {
  return JSON.parse(readFileSync(SIGNATURES_FILE, 'utf8')) as Signatures;
}

/** A type that was private when the record was made is still written out, so that exporting it breaks nothing. */
export function brokenSignatures(recorded: Signatures): string[] {
  const known = handWrittenExports().filter(({ place }) => place in recorded);
  return breakingChanges(recorded, describeExports(compiled().checker, known));
}

/** What `a` has and `b` lacks. */
export function difference(a: Surface, b: Surface): string[] {
  return Object.entries(a).flatMap(([place, names]) => {
    const others = new Set(b[place]?.split(' '));
    return names.split(' ').flatMap((name) => (others.has(name) ? [] : `${place}: ${name}`));
  });
}

function commandSurface(command: Command, path: string): [string, string[]][] {
  const flags = command.options.flatMap(({ long, short, argChoices = [] }) => [
    ...[long ?? [], short ?? []].flat(),
    ...argChoices.map((choice) => `${long}=${choice}`),
  ]);
  return [[path, flags], ...command.commands.flatMap((each) => commandSurface(each, `${path} ${each.name()}`))];
}

function entryPoints(): { name: string; file: string; isGenerated: boolean }[] {
  const { exports } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as {
    exports: Record<string, { types?: string }>;
  };
  return Object.entries(exports).flatMap(([entry, { types }]) => {
    const [before = '', after = ''] = types?.slice(2).split('*') ?? [];
    return (types ? globSync(after ? `${before}**/*${after}` : before, { cwd: packageFile() }) : [])
      .toSorted()
      .map((path) => ({
        name: `kubelathe${entry.slice(1).replace('*', path.slice(before.length, path.length - after.length))}`,
        file: packageFile(path),
        isGenerated: after !== '',
      }));
  });
}

interface Compiled {
  checker: ts.TypeChecker;
  modules: { name: string; symbols: ts.Symbol[]; isGenerated: boolean }[];
}

let cached: Compiled | undefined;

function compiled(): Compiled {
  if (cached) return cached;
  // Pulumi's input and output types are those of the API modules, under the same names.
  const entries = entryPoints().filter(({ name }) => !/\/types\/(?:input|output)\//.test(name));
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    { module: ts.ModuleKind.NodeNext, strict: true, types: ['node'] },
  );
  const checker = program.getTypeChecker();
  const modules = entries.map(({ name, file, isGenerated }) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file) as ts.Node);
    return { name, isGenerated, symbols: module ? checker.getExportsOfModule(module) : [] };
  });
  return (cached = { checker, modules });
}

function resolved(symbol: ts.Symbol): ts.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? compiled().checker.getAliasedSymbol(symbol) : symbol;
}

/** These generated exports only rename hand-written classes. */
const PULUMI_WRAPPERS = /kubernetes (?:helm|yaml|kustomize|Provider|apiextensions\.CustomResource)/;

/** The types of generated exports follow the catalog, which has a test of its own. */
function handWrittenExports(): Export[] {
  const { checker, modules } = compiled();
  const within = (prefix: string, symbols: readonly ts.Symbol[]): Export[] =>
    symbols.flatMap((exported) => {
      const [place, symbol] = [prefix + exported.name, resolved(exported)];
      if (symbol.flags & ts.SymbolFlags.Module)
        return exported.name === 'types' ? [] : within(`${place}.`, checker.getExportsOfModule(symbol));
      const isTypeOnly = exported.declarations?.some(ts.isTypeOnlyImportOrExportDeclaration);
      return isForeign(symbol) && !PULUMI_WRAPPERS.test(place) ? [] : { place, symbol, isTypeOnly };
    });
  return modules.flatMap(({ name, symbols, isGenerated }) => (isGenerated ? [] : within(`${name} `, symbols)));
}

function moduleSurface(): [string, string[]][] {
  const { checker, modules } = compiled();
  const isOurs = ({ name, declarations = [] }: ts.Symbol): boolean =>
    !/^(?:_|#|prototype$)/.test(name) &&
    declarations.some((node) => !/\/node_modules\/(?:typescript5|@types)\//.test(node.getSourceFile().fileName));
  const membersOf = (exported: ts.Symbol): string[] => {
    const symbol = resolved(exported);
    const types = [checker.getDeclaredTypeOfSymbol(symbol), checker.getTypeOfSymbol(symbol)].flatMap((type) =>
      type.isUnion() ? type.types : type,
    );
    const names = types.flatMap((type) =>
      type.isStringLiteral()
        ? type.value
        : type
            .getProperties()
            .filter(isOurs)
            .map(({ name }) => name),
    );
    return [...new Set(names)];
  };
  return modules.flatMap(({ name, symbols, isGenerated }): [string, string[]][] => {
    const members = (isGenerated ? [] : symbols).map((symbol): [string, string[]] => [
      `${name} ${symbol.name}`,
      membersOf(symbol),
    ]);
    return [[name, symbols.map((symbol) => symbol.name)], ...members.filter(([, names]) => names.length > 0)];
  });
}
