import { Command, InvalidArgumentError, Option } from 'commander';
import type { Selection } from '../engine/consent.js';
import { parseDuration } from '../objects/duration.js';
import { packageVersion } from '../objects/installation.js';

/** Flags that stand alone or take `=Kind/name`. */
const NARROWABLE = ['--allow-data-loss', '--adopt'];
const FROM_PULUMI = 'take over what Pulumi deployed, as `pulumi stack export` lists it';
const EVERYTHING = '*';
const INPUT = 'programs, manifests, folders, or - for stdin (default: this folder)';

/** Such a flag takes a value only after `=`, so that `--allow-data-loss app.ts` does not swallow the input. */
export function markBareFlags(argv: readonly string[]): string[] {
  return argv.map((argument) => (NARROWABLE.includes(argument) ? `${argument}=${EVERYTHING}` : argument));
}

function selection(value: string, previous: Selection | undefined): Selection {
  if (value === EVERYTHING || previous === true) return true;
  const names = value.split(',');
  if (!names.every((name) => /^\w+(?:\/[^/]+){1,2}$/.test(name)))
    throw new InvalidArgumentError('Write it as Kind/name.');
  return [...(previous || []), ...names];
}

function repeated(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

function duration(flags: string, description: string, fallback: string): Option {
  return new Option(flags, description).argParser(parseDuration).default(parseDuration(fallback), fallback);
}

function output(...formats: [string, ...string[]]): Option {
  return new Option('-o, --output <format>', 'what to print').choices(formats).default(formats[0]);
}

function lazily<Args extends unknown[]>(
  load: () => Promise<{ run(...args: Args): Promise<void> | void }>,
): (...args: Args) => Promise<void> {
  return async (...args) => (await load()).run(...args);
}

function withStack(command: Command, argument = '[input...]', description = INPUT): Command {
  return command
    .argument(argument, description)
    .option('--stack <name>', "the stack's name (default: the program's)")
    .option('--env <name>', "one of the program's environments")
    .option(
      '-n, --namespace <name>',
      "holds the state, and objects that name no namespace (default: the program's, else the context's)",
    );
}

function withConfig(command: Command): Command {
  return command
    .option('--set <key=value>', "a value for the program's config; may be repeated", repeated)
    .option('--config <file>', "a YAML or JSON file of values for the program's config; may be repeated", repeated);
}

function withCluster(
  command: Command,
  { kube = "the Kubernetes release of that sandbox (default: the project's)", formats = [] as string[] } = {},
): Command {
  return command
    .option('--kubeconfig <file>', 'the kubeconfig (default: KUBECONFIG, else ~/.kube/config)')
    .option('--context <name>', "the kubeconfig's context (default: its current one)")
    .addOption(
      new Option('--sandbox', 'use the local sandbox, in which no container runs; it is started if need be').conflicts([
        'kubeconfig',
        'context',
      ]),
    )
    .option('--kube <version>', kube)
    .addOption(output('text', 'json', ...formats));
}

function withPlan(command: Command): Command {
  return command
    .option('--adopt [=Kind/name]', 'take over objects that exist, without recreating them', selection)
    .option('--no-check', 'do not check offline what the cluster cannot be asked about')
    .option('--force-conflicts', 'take fields that another manager holds')
    .option('-v, --verbose', 'show the fields of new objects too, and long values whole');
}

function withChanges(command: Command): Command {
  return command
    .option('--no-hooks', 'run no hook of a chart')
    .option('-y, --yes', 'do not ask for confirmation')
    .addOption(duration('--timeout <duration>', 'how long one object may take', '5m'))
    .addOption(duration('--lock-timeout <duration>', 'how long to wait for another run of the stack', '0s'))
    .option(
      '--allow-data-loss [=Kind/name]',
      'let deletions take claims, volumes or objects that are not ours',
      selection,
    );
}

export function buildProgram(): Command {
  const program = new Command('kubelathe')
    .description('Typed Kubernetes from TypeScript.')
    .version(packageVersion())
    .exitOverride()
    .showHelpAfterError('Run the command with --help to see how it is used.')
    .addHelpText('after', '\nTo begin:\n  kubelathe init\n  kubelathe up --sandbox');
  const command = (name: string, description: string): Command => program.command(name).description(description);

  command('init', 'write a starter project')
    .argument('[folder]', 'where to write it', '.')
    .action(lazily(() => import('./commands/init.js')));

  withConfig(withStack(command('render', 'print the manifests of a program')))
    .option('--kube <version>', "the Kubernetes release that charts see (default: the project's, else the newest)")
    .addOption(output('yaml', 'json'))
    .action(lazily(() => import('./commands/render.js')));

  withConfig(
    withCluster(withStack(command('check', 'find what the API server would refuse, with no cluster')), {
      kube: "the Kubernetes release (default: the project's, else the newest)",
      formats: ['sarif', 'github'],
    }),
  )
    .option('--crd <path>', 'a file or folder of CRDs; may be repeated', repeated)
    .option('--cluster', "use a cluster's release and CRDs")
    .option('--ignore <rule>', 'leave out warnings: rule, Kind/name or rule:Kind/name; may be repeated', repeated)
    .option('--strict', 'exit with 1 for warnings too')
    .action(lazily(() => import('./commands/check.js')));

  withPlan(withConfig(withCluster(withStack(command('plan', 'show what up would do')), { formats: ['markdown'] })))
    .option('--from-pulumi <file>', FROM_PULUMI)
    .option('--read-only', 'send no dry run and read no secret, so that the right to read is enough')
    .option('--exit-code', 'exit with 3 if there are changes')
    .action(lazily(() => import('./commands/plan.js')));

  withChanges(withPlan(withConfig(withCluster(withStack(command('up', 'deploy a stack, and wait until it works'))))))
    .option('--expect <digest>', 'go ahead only if the plan is the one with this digest')
    .option('--from-pulumi <file>', FROM_PULUMI)
    .option('--atomic', 'roll back if the run fails')
    .option('--no-wait', 'do not wait for objects to become ready')
    .action(lazily(() => import('./commands/up.js')));

  withCluster(withStack(command('status', 'show the health and drift of a stack')))
    .option('--exit-code', 'exit with 3 if anything is unhealthy or has drifted')
    .action(lazily(() => import('./commands/status.js')));

  withChanges(withCluster(withStack(command('down', 'delete a stack')))).action(
    lazily(() => import('./commands/down.js')),
  );

  const number = 'a revision (default: the last good one before this), and the program if --stack is not given';
  withChanges(
    withPlan(
      withCluster(
        withStack(command('rollback', 'return a stack to an earlier revision'), '[revision-and-input...]', number),
      ),
    ),
  )
    .option('--no-wait', 'do not wait for objects to become ready')
    .action(lazily(() => import('./commands/rollback.js')));

  withCluster(withStack(command('history', 'list the revisions of a stack'))).action(
    lazily(() => import('./commands/history.js')),
  );

  const name = "an output to print, even if it is secret, and the program's path if --stack is not given";
  withCluster(withStack(command('output', 'print the outputs of a stack'), '[name-and-input...]', name)).action(
    lazily(() => import('./commands/output.js')),
  );

  withCluster(
    command('list', 'list the stacks of a cluster').option('-n, --namespace <name>', 'only those in this namespace'),
  ).action(lazily(() => import('./commands/list.js')));

  command('convert', 'turn manifests into a TypeScript program')
    .argument('[input...]', 'manifests, folders, or - for stdin (default: this folder)')
    .option('--out <folder>', 'write a file for each input, index.ts and types there (default: one module on stdout)')
    .option('--crd <path>', 'a file or folder of CRDs; may be repeated', repeated)
    .option(
      '--kube <version>',
      "the release that decides which APIs are removed (default: the project's, else the newest)",
    )
    .action(lazily(() => import('./commands/convert.js')));

  const side =
    'a release such as 1.36, CRDs, an OpenAPI file, cluster[:CONTEXT], npm:name@version, a tarball or a folder';
  withConfig(
    withCluster(
      command('diff', 'show what changed between two APIs, and whom that breaks')
        .argument('<old>', side)
        .argument('<new>', 'likewise'),
      { formats: ['markdown'] },
    ),
  )
    .option(
      '--against <input>',
      'only what touches these objects, or those of cluster[:CONTEXT]; may be repeated',
      repeated,
    )
    .option('--env <name>', "one of that program's environments")
    .option('--html <file>', 'also write the report as one page')
    .option('--exit-code', 'exit with 3 if anything breaks')
    .option('-v, --verbose', 'show every type and file, and the hunks')
    .action(lazily(() => import('./commands/diff.js')));

  withConfig(withStack(command('migrate', 'move objects off removed APIs')))
    .requiredOption('--to <version>', 'the Kubernetes release, such as 1.34')
    .option('--write', 'edit the manifests in place (default: print the objects)')
    .addOption(output('yaml', 'json'))
    .action(lazily(() => import('./commands/migrate.js')));

  const source = (flags: string, description: string, ...rivals: string[]): Option =>
    new Option(flags, description).argParser(repeated).conflicts(rivals);
  withCluster(
    command('gen', 'write types and constructors for a release, CRDs, a cluster, Go source or a chart')
      .requiredOption('--out <folder>', 'where to write them')
      .option('--check', 'write nothing, and fail if the files there are stale')
      .addOption(source('--crd <path>', 'a file or folder of CRDs; may be repeated', 'cluster'))
      .addOption(
        source('--openapi <path>', 'an OpenAPI 2 or 3 document, or a folder of them', 'kube', 'crd', 'cluster'),
      )
      .addOption(
        source(
          '--go <folder>',
          'Go API types; repeat it to add the source of what they import',
          'kube',
          'crd',
          'openapi',
          'cluster',
        ),
      )
      .addOption(
        new Option(
          '--chart <chart>',
          "a Helm chart's values: a folder, an archive, a name in --repo, or an oci:// URL",
        ).conflicts(['kube', 'crd', 'openapi', 'go', 'cluster']),
      )
      .option('--repo <url>', "that chart's repository")
      .option('--chart-version <version>', "that chart's version")
      .option('--overrides <file>', 'OpenAPI schemas for Go types that cannot be mapped')
      .option('--cluster', 'all that a cluster serves, its CRDs included'),
    { kube: "a Kubernetes release (default: the project's)" },
  ).action(lazily(() => import('./commands/gen.js')));

  const sandbox = command('sandbox', 'a real control plane on this machine, in which no container runs');
  const sandboxCommands = (): Promise<typeof import('./commands/sandbox.js')> => import('./commands/sandbox.js');
  sandbox
    .command('up')
    .description('start it, installing its programs if need be')
    .option('--kube <version>', "the Kubernetes release, such as 1.34 (default: the project's)")
    .addOption(output('text', 'json'))
    .action(lazily(async () => ({ run: (await sandboxCommands()).up })));
  sandbox
    .command('env')
    .description('print the shell line that points kubectl at it')
    .addOption(output('text', 'json'))
    .action(lazily(async () => ({ run: (await sandboxCommands()).env })));
  sandbox
    .command('down')
    .description('stop it, and delete all that is in it')
    .addOption(output('text', 'json'))
    .action(lazily(async () => ({ run: (await sandboxCommands()).down })));

  return program;
}
