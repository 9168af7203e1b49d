import type { Command } from 'commander';
import { KubelatheError } from '../../base/errors.js';
import { writeLines } from '../terminal/terminal.js';

/** A command, with the words that lead to it. */
type Level = [path: string[], command: Command];

const SCRIPTS = new Map<string, (levels: Level[]) => string[]>([
  ['bash', bash],
  [
    'zsh',
    (levels) => [
      '(( $+functions[compdef] )) || { autoload -U compinit && compinit; }',
      'autoload -U bashcompinit && bashcompinit',
      ...bash(levels),
    ],
  ],
  ['fish', fish],
]);

export function run(shell: string, _flags: unknown, { parent }: { parent: Command }): void {
  const script = SCRIPTS.get(shell);
  if (!script)
    throw new KubelatheError('usage', `there is no completion for "${shell}"`, { hint: 'Choose bash, zsh or fish.' });
  writeLines(process.stdout, script(levelsOf(parent, [])));
}

/** Every command, with subcommands before their parents so that the longest match wins. */
function levelsOf(command: Command, path: string[]): Level[] {
  return [...command.commands.flatMap((each) => levelsOf(each, [...path, each.name()])), [path, command]];
}

/** Where nothing is offered, the shell falls back to file names. */
function bash(levels: readonly Level[]): string[] {
  const cases = levels.flatMap(([path, { commands, options }]) => {
    const lead = `"${path.map((word) => `${word} `).join('')}"*`;
    const valued = options.filter(({ required }) => required);
    const offer = (patterns: string[], words: readonly string[]): string[] =>
      patterns.length > 0 ? [`    ${patterns.join('|')}) words='${words.join(' ')}' ;;`] : [];
    const after = (some: typeof options): string[] =>
      some.flatMap(({ long, short }) => [long ?? [], short ?? []].flat()).map((flag) => `${lead}"${flag} :"*`);
    return [
      ...valued.flatMap((option) => (option.argChoices ? offer(after([option]), option.argChoices) : [])),
      ...offer([`${lead}":-"*`], [...options.flatMap(({ long }) => long ?? []), '--help']),
      ...offer(
        [lead],
        commands.map((each) => each.name()),
      ),
    ];
  });
  return [
    '_kubelathe() {',
    '  local line= words= index current=${COMP_WORDS[COMP_CWORD]}',
    '  for ((index = 1; index < COMP_CWORD; index++)); do line="$line${COMP_WORDS[index]} "; done',
    '  case "$line:$current" in',
    ...cases,
    '  esac',
    '  COMPREPLY=($(compgen -W "$words" -- "$current"))',
    '}',
    'complete -o default -F _kubelathe kubelathe',
  ];
}

function fish(levels: readonly Level[]): string[] {
  const quote = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const lines = levels.flatMap(([path, { commands, options }]) => {
    const when = (rest: string): string =>
      `complete -c kubelathe -n ${quote(`__kubelathe_at "${path.map((word) => `${word} `).join('')}${rest}"`)}`;
    return [
      ...commands.map((each) => `${when('')} -f -a ${each.name()} -d ${quote(each.description())}`),
      ...(commands.length > 0 ? [] : options).map(({ long = '', short, required, argChoices, description }) =>
        [
          when('*'),
          `-l ${long.slice(2)}`,
          short && `-s ${short.slice(1)}`,
          argChoices ? `-x -a ${quote(argChoices.join(' '))}` : required && '-r',
          `-d ${quote(description)}`,
        ]
          .filter(Boolean)
          .join(' '),
      ),
    ];
  });
  return [
    'function __kubelathe_at',
    "  string match -q -- \" $argv[1]\" (string join ' ' -- '' (commandline -opc)[2..] '')",
    'end',
    ...lines,
  ];
}
