import { KubelatheError } from '../../base/errors.js';
import type { IdentityKey } from '../../objects/identity.js';

/** An object, or a virtual node that stands for all the nodes that it comes after. */
export type GraphNode = IdentityKey | `#${string}`;

export function isObjectNode(node: GraphNode): node is IdentityKey {
  return !node.startsWith('#');
}

export interface Edge {
  /** The node that comes first. */
  to: GraphNode;
  /** Whether that node must also be ready, and not merely applied. */
  ready?: 'always' | 'unless-no-wait';
  /** Set if the program asked for this order. Any other edge is dropped if it would close a cycle. */
  explicit?: true;
  /** Set if, of the edges in a cycle, this one should be dropped last. */
  preferred?: true;
}

/** What each node comes after. */
export type Graph = Map<GraphNode, Edge[]>;

/** Drops inferred edges that close a cycle, and throws if explicit ones close a cycle. */
export function breakCycles(graph: Graph, describe: (node: GraphNode) => string): void {
  for (let cycle = findCycle(graph); cycle; cycle = findCycle(graph)) {
    const weak = cycle.filter(({ edge }) => !edge.explicit && edge.ready !== 'always');
    const weakest = weak.findLast(({ edge }) => !edge.preferred) ?? weak.at(-1);
    if (!weakest) {
      const names = cycle.map(({ from }) => describe(from));
      throw new KubelatheError('dependency-cycle', 'objects depend on each other in a cycle', {
        details: [[...names, names[0]].join(' → ')],
        hint: 'Remove one of these references or dependsOn entries.',
      });
    }
    graph.set(
      weakest.from,
      (graph.get(weakest.from) ?? []).filter((edge) => edge !== weakest.edge),
    );
  }
}

/** Depth first, with a stack of its own, since a chain may be as long as the program. */
function findCycle(graph: Graph): { from: GraphNode; edge: Edge }[] | undefined {
  const finished = new Set<GraphNode>();
  for (const root of graph.keys()) {
    const path = [{ node: root, next: 0 }];
    const onPath = new Set([root]);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const edge = finished.has(top.node) ? undefined : graph.get(top.node)?.[top.next++];
      if (!edge) {
        finished.add(top.node);
        onPath.delete(top.node);
        path.pop();
      } else if (onPath.has(edge.to)) {
        const loop = path.slice(path.findIndex(({ node }) => node === edge.to));
        return loop.flatMap(({ node, next }) =>
          (graph.get(node) ?? []).slice(next - 1, next).map((taken) => ({ from: node, edge: taken })),
        );
      } else {
        path.push({ node: edge.to, next: 0 });
        onPath.add(edge.to);
      }
    }
  }
  return undefined;
}

export function reaches(graph: Graph, from: GraphNode, target: GraphNode): boolean {
  const found = new Set([from]);
  for (const node of found) for (const { to } of graph.get(node) ?? []) found.add(to);
  return found.has(target);
}

export function reversed(graph: Graph): Graph {
  const result: Graph = new Map([...graph.keys()].map((node) => [node, []]));
  for (const [from, edges] of graph) for (const { to } of edges) result.get(to)?.push({ to: from });
  return result;
}

/** Visits each node of an acyclic graph as soon as its dependencies are done. A failure skips its dependents. */
export async function walk(
  graph: Graph,
  visit: (node: GraphNode, edges: readonly Edge[]) => Promise<boolean | undefined>,
): Promise<void> {
  const outcomes = new Map<GraphNode, Promise<boolean>>();
  for (const [node, edges] of graph) {
    const outcome = Promise.resolve().then(async () => {
      const earlier = await Promise.all(edges.map(({ to }) => outcomes.get(to) ?? Promise.resolve(true)));
      return !earlier.includes(false) && (await visit(node, edges)) === true;
    });
    outcomes.set(node, outcome);
  }
  await Promise.all(outcomes.values());
}
