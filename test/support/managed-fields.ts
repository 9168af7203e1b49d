/** Live objects with `managedFields`, for tests of the pure code that reads them. */

/** A field set from paths such as `spec/ports/k:{"port":80}/name`. A plain step is a field's name. */
export function fieldSet(...paths) {
  const root = {};
  for (const path of paths.flat())
    path.split('/').reduce((node, step) => (node[/^(?:[kv]:|\.$)/.test(step) ? step : `f:${step}`] ??= {}), root);
  return root;
}

export const applied = (manager, ...paths) => ({ manager, operation: 'Apply', fieldsV1: fieldSet(...paths) });
export const updated = (manager, ...paths) => ({ manager, operation: 'Update', fieldsV1: fieldSet(...paths) });
export const ours = (...paths) => applied('kubelathe', ...paths);

export function managed(object, ...entries) {
  return { ...object, metadata: { ...object.metadata, managedFields: entries.flat() } };
}
