/** A plan as a comment on a pull request. Every name and value stays inside a code fence, where it is only text. */

import { count } from '../../base/text.js';
import type { Plan } from '../../engine/model/results.js';
import { displayName } from '../../objects/identity.js';
import { printable } from '../terminal/terminal.js';
import { formatCaveats, formatChanges, formatTotals } from './plan.js';

/** GitHub takes comments of up to 65,536 characters. */
const ROOM = { changes: 45_000, caveats: 15_000 };

export function formatMarkdown(plan: Plan, verbose: boolean): string[] {
  const changes = formatChanges(plan, printable, verbose).map(signFirst);
  const warnings = plan.warnings.map((warning) => printable(`warning: ${displayName(warning)}: ${warning.message}`));
  return [
    `### Stack \`${plan.stack}\` in \`${plan.namespace}\``,
    '',
    `**${formatTotals(plan)}**${plan.losses.length > 0 ? ' **This loses data.**' : ''}`,
    ...fenced('diff', changes, ROOM.changes),
    ...fenced('text', [...formatCaveats(plan, printable), ...warnings], ROOM.caveats),
    '',
    `To apply this plan and no other: \`kubelathe up --expect ${plan.digest}\``,
  ];
}

/** A diff is coloured by the first character of each line. */
function signFirst(line: string): string {
  return line.replace(/^( +)([+~-])/, '$2$1').replace(/^[~±]/, '!');
}

export function fenced(language: string, lines: readonly string[], room: number, command = 'plan'): string[] {
  if (lines.length === 0) return [];
  let used = 0;
  const shown = lines.filter((line) => (used += line.length + 1) <= room);
  const longest = (shown.join('\n').match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  const rest =
    shown.length < lines.length
      ? ['', `And ${count(lines.length - shown.length, 'more line')}, which \`kubelathe ${command}\` shows.`]
      : [];
  return ['', fence + language, ...shown, fence, ...rest];
}
