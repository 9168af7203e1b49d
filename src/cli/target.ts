/** Turns inputs and flags into the stack and the cluster that a command is about. */

import type { StackOptions } from '../engine/session.js';
import { KubelatheError } from '../objects/errors.js';
import type { Declared } from '../program/collection.js';
import { findProgram } from '../program/inputs.js';
import { loadProgram, type Program } from '../program/load.js';
import { openCluster } from './cluster.js';
import type { ClusterFlags } from './flags.js';
import { loadInputs, objectsOf } from './inputs.js';
import { note } from './terminal.js';

/** The stack to deploy, and its objects. */
export async function resolveDeployment(
  inputs: string[],
  flags: ClusterFlags,
): Promise<{ target: StackOptions; objects: Declared[] }> {
  const program = await loadInputs(inputs);
  const target = await resolveTarget(program, flags);
  return { target, objects: await objectsOf(program, flags, target) };
}

/** A stack that is already deployed. With `--stack` and no input, no program is loaded. */
export async function resolveDeployed(inputs: string[], flags: ClusterFlags): Promise<StackOptions> {
  if (inputs.length > 0) return resolveTarget(await loadInputs(inputs), flags);
  const local = flags.stack === undefined && findProgram('.');
  return resolveTarget(local ? await loadProgram([local]) : undefined, flags);
}

async function resolveTarget(program: Program | undefined, flags: ClusterFlags): Promise<StackOptions> {
  const stack = flags.stack ?? program?.name;
  if (stack === undefined) {
    throw new KubelatheError('usage', 'the stack has no name', {
      hint: 'Pass --stack NAME, or export stack({ name, objects }) from the program.',
    });
  }
  const client = await openCluster(flags);
  const namespace = flags.namespace ?? program?.namespace ?? client.namespace;
  note(`Stack ${stack} in namespace ${namespace} on ${client.context} (${client.server})`, 'bold');
  return { client, stack, namespace };
}
