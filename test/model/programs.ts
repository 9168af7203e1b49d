/** A program of the model is data: a version for each slot that it declares, and one for its output. */

import { derive, options, secret, stack, text } from '../../src/index.js';
import { manifestOf, SLOTS } from './objects.js';
import { VARIABLES } from './secrets.js';

/** A stack's next program: its last one, with some objects changed, added and dropped. */
export function nextProgram(world, actor) {
  const { random } = world;
  const version = String(++actor.versions);
  const slots = {};
  for (const [slot, { stacks, protect }] of Object.entries(SLOTS)) {
    if (!stacks.includes(actor.name) || (protect && !world.protects)) continue;
    const last = actor.program?.slots[slot];
    if (random.chance(last || protect || slot === 'data' ? 0.85 : 0.45))
      slots[slot] = last && random.chance(0.5) ? last : version;
  }
  const data = world.find('data');
  if (!slots.data && (!data || world.holderOf(data) === actor)) {
    for (const slot of Object.keys(slots)) if (SLOTS[slot].place === 'data') delete slots[slot];
  }
  return { version, slots };
}

/** The program as the engine takes it. The object of the slot `broken` comes last, and never becomes ready. */
export function sourceOf(world, actor, { version, slots }) {
  const secrets = Object.fromEntries(VARIABLES.map((name) => [name, secret.env(world.variable(name))]));
  const make = (slot, values) =>
    manifestOf(slot, slots[slot], world.namespaces, { ...secrets, text, stack: actor.name, ...values });
  const declared = Object.keys(slots).filter((slot) => slot !== 'broken');
  const plain = declared
    .filter((slot) => !SLOTS[slot].derivedFrom)
    .map((slot) => options(make(slot), { protect: SLOTS[slot].protect, wait: slot === 'link' ? undefined : false }));
  const derived = declared
    .filter((slot) => SLOTS[slot].derivedFrom)
    .map((slot) => {
      const { derivedFrom } = SLOTS[slot];
      return derive(secrets[derivedFrom], (value) => make(slot, { [derivedFrom]: value }));
    });
  const broken = slots.broken
    ? [options(make('broken'), { dependsOn: plain, wait: () => false, timeout: '100ms' })]
    : [];
  return stack({
    name: actor.name,
    objects: [...plain, ...derived, ...broken],
    outputs: { version, token: secrets.TOKEN },
  });
}
