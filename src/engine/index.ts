/** `kubelathe/engine`: the verbs on a stack, which never print, ask or exit. Built on `program` and `client`; used by `cli`. */
export { type LoadOptions, loadProgram } from '../program/load/load.js';
export type { ProgramSource } from '../program/program.js';
export { down, type DownOptions } from './operations/down.js';
export { history, list, type ListOptions, type StackSummary } from './operations/history.js';
export { type Output, output, outputs } from './operations/outputs.js';
export type {
  Action,
  Change,
  EngineEvent,
  FieldChange,
  Loss,
  ObjectReference,
  OutputChange,
  Phase,
  Plan,
  Revision,
  ServerWarning,
} from './model/results.js';
export { rollback, type RollbackOptions } from './operations/rollback.js';
export type { Selection } from './session/selection.js';
export { type ObjectStatus, type Status, status } from './operations/status.js';
export type { ClusterOptions, DeployedOptions, StackOptions } from './session/connect.js';
export { plan, type PlanOptions, up, type UpOptions } from './operations/up.js';
