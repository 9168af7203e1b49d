/** How a stack is tied to other stacks. */
export interface Ties {
  workspace?: string | undefined;
  env?: string | undefined;
  /** Sorted. Each is `namespace/stack`, or only `stack` if that stack is on another cluster. */
  needs: string[];
}
