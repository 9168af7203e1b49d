import { Option } from 'commander';
import { type CommandDefinition, INPUT } from './definition.js';
import { clusterOptions, output, programOptions, repeatable, sandboxRelease } from './options.js';

export const UPGRADING: CommandDefinition[] = [
  {
    name: 'diff',
    summary: 'show what changed between two APIs, and whom that breaks',
    operands: {
      '<old>':
        'a release such as 1.36, CRDs, an OpenAPI file, cluster[:CONTEXT], npm:name@version, a tarball or a folder',
      '<new>': 'likewise',
    },
    options: () => [
      repeatable('--against <input>', 'only what touches these objects, or those of cluster[:CONTEXT]'),
      new Option('--html <file>', 'also write the report as one page'),
      new Option('--exit-code', 'exit with 3 if anything breaks'),
      new Option('-v, --verbose', 'show every type and file, and the hunks'),
      output('text', 'json', 'markdown'),
      programOptions(),
      clusterOptions(),
      sandboxRelease(),
    ],
    examples: {
      'diff cluster 1.37 --against cluster': 'What an upgrade would break among the objects that are deployed',
      'diff released/crds config/crds --exit-code': 'Gate a release of your CRDs',
    },
    load: () => import('../commands/diff.js'),
  },
  {
    name: 'migrate',
    summary: 'move objects off removed APIs',
    operands: INPUT,
    options: () => [
      new Option('--to <version>', 'the Kubernetes release, such as 1.34').makeOptionMandatory(),
      new Option('--write', 'edit the manifests in place (default: print the objects)'),
      output('yaml', 'json'),
      programOptions(),
    ],
    examples: { 'migrate manifests --to 1.34 --write': 'Edit the files, and keep their comments' },
    load: () => import('../commands/migrate.js'),
  },
];
