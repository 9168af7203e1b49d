import type { Command, Option } from 'commander';
import { addOption } from './options.js';

/** A command as data, from which come its parser, its help, its completion and its page in the manual. */
export interface CommandDefinition {
  name: string;
  summary: string;
  /** Each operand's description, by its syntax, such as `[input...]`. */
  operands?: Record<string, string>;
  options?(): (Option | Option[])[];
  /** Each example's purpose, by its command line after `kubelathe`. */
  examples?: Record<string, string>;
  subcommands?: CommandDefinition[];
  /** Imports the command when it runs. `run` gets the operands, the flags, then its `Command`. */
  load?(): Promise<{ run(...args: never[]): Promise<void> | void }>;
}

export const INPUT = { '[input...]': 'programs, manifests, folders, or - for stdin (default: this folder)' };

export function addCommand(parent: Command, definition: CommandDefinition): void {
  const { name, summary, operands = {}, examples, subcommands = [] } = definition;
  const command = parent.command(name).description(summary);
  for (const option of definition.options?.().flat() ?? []) addOption(command, option);
  for (const [operand, description] of Object.entries(operands)) command.argument(operand, description);
  if (examples) command.addHelpText('after', ['\nExamples:', ...formatExamples(examples)].join('\n  '));
  for (const subcommand of subcommands) addCommand(command, subcommand);
  if (definition.load) command.action(async (...args) => (await definition.load?.())?.run(...(args as never[])));
}

export function formatExamples(examples: Record<string, string>): string[] {
  return Object.entries(examples).flatMap(([words, purpose]) => [`# ${purpose}`, `kubelathe ${words}`]);
}
