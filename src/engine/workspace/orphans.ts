import type { Placement, Placements } from '../../program/placements.js';
import type { DeployedStack } from '../inventory/stacks.js';
import type { Cluster } from './clusters.js';
import type { Orphan } from './results.js';

/**
 * The stacks of a cluster that record the workspace, and that the workspace no longer places there.
 * `isElsewhere` gives `undefined` for a placement whose cluster the command has not connected to.
 */
export function orphansAmong(
  deployed: readonly DeployedStack[],
  placements: Placements,
  { client }: Cluster,
  isElsewhere: (placement: Placement) => boolean | undefined,
): Orphan[] {
  const isPlaced = ({ stack, namespace, env }: DeployedStack): boolean =>
    placements.placementsOf(stack).some((placement) => {
      // `--namespace` says where this command deploys, and nothing of the stacks in other namespaces.
      const declared = placement.options.namespace === undefined ? placement.namespace : undefined;
      const mayBeHere = placement.isShared || placement.env === env || isElsewhere(placement) === false;
      return (declared ?? namespace) === namespace && mayBeHere && isElsewhere(placement) !== true;
    });
  return deployed
    .filter((each) => each.workspace === placements.workspace && !isPlaced(each))
    .map(({ stack, env = null, namespace }) => ({
      stack,
      env,
      namespace,
      cluster: client.server,
      context: client.context,
    }));
}
