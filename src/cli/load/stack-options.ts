/** Turns inputs and flags into the options that tell the engine which stack on which cluster is meant. */

import type { DeployedOptions, StackOptions } from '../../engine/index.js';
import { findProgram, isPulumiProject } from '../../program/load/inputs.js';
import type { Program } from '../../program/program.js';
import type { ClusterFlags } from '../grammar/flags.js';
import { showEvent } from '../views/progress.js';
import { chooseCluster } from './cluster.js';
import { contextOptions, loadInputs } from './inputs.js';

export async function stackOptions(flags: ClusterFlags): Promise<StackOptions> {
  return { ...contextOptions(flags), ...(await chooseCluster(flags)), onEvent: showEvent };
}

/** For a stack that is already deployed. With `--stack`, and neither an input nor `--env`, only a Pulumi project is loaded. */
export async function deployedOptions(
  inputs: string[],
  flags: ClusterFlags,
): Promise<DeployedOptions & { program: Program | undefined }> {
  const local =
    inputs.length === 0 &&
    (isPulumiProject('.') ? '.' : (flags.stack === undefined || flags.env !== undefined) && findProgram('.'));
  const paths = local ? [local] : inputs;
  const program = paths.length > 0 ? await loadInputs(paths) : undefined;
  return { ...(await stackOptions(flags)), program };
}
