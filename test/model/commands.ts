/** Runs a command of the engine on a stack, and records all that the invariants judge. */

import { inspect } from 'node:util';
import { down, history, outputs, plan, rollback, status, up } from '../../src/engine/index.js';
import { disturbed, lapseLease } from './faults.js';
import { sourceOf } from './programs.js';

const COMMANDS = { plan, up, rollback, down };

/** `command` is `plan`, `up`, `rollback` or `down`. `flags` are its options, and `program` is for the first two. */
export async function runCommand(world, actor, command, flags, program?) {
  const said = [];
  const target = { stack: actor.name, namespace: world.namespaces.home, onEvent: (event) => said.push(event) };
  const step = { actor, command, flags, program, before: world.objects, succeeded: false, error: undefined };
  const source = program ? [sourceOf(world, actor, program)] : [];
  const fault = await disturbed(world, async (connection) => {
    try {
      said.push(await COMMANDS[command](...source, { ...target, ...connection, timeout: 90_000, ...flags }));
      step.succeeded = true;
    } catch (error) {
      said.push((step.error = error));
    }
  });
  await world.look();
  if (fault) await lapseLease(world, actor);

  const [revisions = [], health, values] = await Promise.all(
    [history, status, outputs].map((read) =>
      read({ ...target, client: world.client }).catch((error) => {
        if (error.code !== 'no-such-stack') throw error;
      }),
    ),
  );
  return {
    ...step,
    fault,
    earlierHistory: actor.history,
    history: revisions,
    outputs: values,
    ...reportedRollback(step.error),
    said: inspect([said, revisions, health, values], { depth: null, maxArrayLength: null, maxStringLength: null }),
  };
}

/**
 * What an error says of a rollback. `undone` is how far `--atomic` went back, `undoneTo` the revision that it names, and
 * `unrestored` the text that lists the objects of an incomplete rollback.
 */
function reportedRollback(error) {
  const text = error?.details?.join('\n') ?? '';
  const [, revision] = /^The stack was rolled back to revision (\d+)\.$/m.exec(text) ?? [];
  const [, unrestored] = text.split('The rollback is incomplete');
  if (revision) return { undone: 'rolled back', undoneTo: Number(revision) };
  if (unrestored) return { undone: 'rolled back in part', unrestored };
  if (text.includes('No revision had succeeded')) return { undone: 'removed' };
  return error?.code === 'not-restored' ? { unrestored: text } : {};
}
