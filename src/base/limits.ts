/** The largest inputs that kubelathe takes. Below them, time and memory grow in step with the input. */
export const LIMITS = {
  fileBytes: 256 * 2 ** 20,
  depth: 200,
  aliasNodes: 1_000_000,
  objects: 50_000,
  /** The API server's budgets for CEL. */
  celRuleCost: 1_000_000,
  celObjectCost: 10_000_000,
  archiveBytes: 2 ** 30,
} as const;
