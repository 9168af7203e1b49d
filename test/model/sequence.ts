/** Plays one random sequence of steps in a world of its own. */

import { inspect } from 'node:util';
import { expect } from 'vitest';
import { ACTIONS, deal, SWEEPS } from './actions.js';
import { checkInvariants, goneIn } from './invariants.js';
import { World } from './world.js';

/** Counts each step in `tally`. A broken invariant is thrown, with the seed and the steps that led to it. */
export async function playSequence(sandbox, seed, tally) {
  const world = new World(sandbox, seed);
  const log = [];

  async function play(action) {
    log.push(`${log.length + 1}. ${action}`);
    const step = await { ...ACTIONS, ...SWEEPS }[action](world, world.app);
    const byHand = typeof step === 'string';
    log.push(`${log.pop()}: ${byHand ? step : describe(step)}`);
    tally.count('steps', action, byHand ? step.split(' ')[0] : outcomeOf(step));
    if (byHand) return;
    checkInvariants(world, step);
    if (step.fault) tally.count('faults', step.fault.name, outcomeOf(step));
    for (const event of eventsIn(world, step)) tally.count('events', event, 'seen');
    world.learn(step);
  }

  try {
    await world.begin();
    for (const action of deal(world.random)) await play(action);
    for (const action of Object.keys(SWEEPS)) if (world.fault) await play(action);
    expect(world.fault?.name, 'a fault never fired').toBeUndefined();
  } catch (error) {
    error.message = [`seed ${seed}, step ${log.length}: ${error.message}`, ...log].join('\n');
    throw error;
  }
}

function outcomeOf({ succeeded, undone, error, fault }) {
  if (fault?.kills) return 'killed';
  return succeeded ? 'done' : (undone ?? error.code);
}

function describe(step) {
  const { actor, command, flags, program, fault, error } = step;
  const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value));
  const inputs = [given, program?.slots]
    .filter(Boolean)
    .map((each) => inspect(each, { breakLength: Infinity, compact: true }));
  const ending = [fault?.name, outcomeOf(step), ...(error?.details ?? [])].filter(Boolean);
  return `${actor.name} ${command} ${inputs.join(' ')} => ${ending.join('; ')}`;
}

/** What a step put the invariants to the test with. */
function eventsIn(world, step) {
  const { actor, before, said, quoted } = step;
  const gone = goneIn(world, step);
  const holders = [...world.objects]
    .filter(([key, { metadata }]) => before.get(key)?.metadata.uid === metadata.uid)
    .map(([key, object]) => [before.get(key), object].map((each) => world.holderOf(each) === actor));
  const events = {
    'an object adopted': holders.some(([was, is]) => !was && is),
    'an object released': holders.some(([was, is]) => was && !is),
    'a claim deleted': gone.some(({ kind }) => kind === 'PersistentVolumeClaim'),
    'a Namespace deleted': gone.some(({ kind }) => kind === 'Namespace'),
    "a secret masked in an operator's message": quoted && said.includes('cannot reach'),
  };
  return Object.keys(events).filter((event) => events[event]);
}
