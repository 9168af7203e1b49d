/** Moves objects off the APIs that a release no longer serves. */

import { findBuiltIn, successorOf } from '../../check/kinds.js';
import { Validator } from '../../check/validator.js';
import { formatPath } from '../../objects/field-path.js';
import type { Manifest } from '../../objects/object.js';
import { CONVERSIONS, updateMentions } from './conversions.js';

export interface Migration {
  /** A copy, even if nothing changed. */
  object: Manifest;
  /** What a person should look at. */
  notes: string[];
  /** Why the object stays on a removed API, if it does. */
  obstacle?: string;
}

export function migrator(release: string): (object: Manifest) => Migration {
  const validator = new Validator(release, new Map());
  const { shapes } = validator;
  return (original) => {
    const { apiVersion, kind } = original;
    const [object, notes] = [structuredClone(original), new Set<string>()];
    const note = (message: string): void => void notes.add(message);
    const problem = findBuiltIn(shapes, apiVersion, kind)?.problem;
    updateMentions(object, note);
    if (problem?.rule === 'unknown-kind') note(`the server will refuse this: ${problem.message}`);
    if (problem?.rule !== 'removed-api') return { object, notes: [...notes] };

    const stays = (why: string): Migration => ({
      object: structuredClone(original),
      notes: [],
      obstacle: `${problem.message.replace(/; use .*/, '')}, ${why}`,
    });
    const to = successorOf(shapes, apiVersion, kind);
    if (!to)
      return stays(
        kind === 'PodSecurityPolicy'
          ? 'and has no successor: label its namespaces for Pod Security Admission instead'
          : 'and has no successor',
      );
    CONVERSIONS.get(kind)?.(object, { to, note });
    object.apiVersion = to;
    const errors = validator.validate(object).problems.filter(({ severity }) => severity === 'error');
    const lost = errors.find(({ rule }) => rule === 'unknown-field');
    // In a kind with a conversion, an unknown field was already a mistake in the old version.
    if (lost && !CONVERSIONS.has(kind) && apiVersion.includes('alpha'))
      return stays(`and ${to} has no ${formatPath(lost.path)}: rewrite it by hand`);
    for (const { path, message } of errors) note(`the server will refuse this: ${formatPath(path)} ${message}`);
    return { object, notes: [...notes] };
  };
}
