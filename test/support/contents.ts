/**
 * Every member of any stack in a cluster, by UID: all of the object but its status and the server's bookkeeping. Kinds
 * that controllers copy a member's labels to are left out.
 */
export async function contentsOf(client) {
  const { resources } = await client.discover();
  const kinds = resources.filter(({ kind, verbs }) => verbs.includes('list') && !/^(?:Endpoint|Component)/.test(kind));
  const lists = kinds.map((kind) =>
    client.list(kind, { allNamespaces: true, labelSelector: 'applyset.kubernetes.io/part-of' }),
  );
  const entries = (await Promise.all(lists)).flat().map(({ status: _, metadata, ...object }) => {
    const { resourceVersion: _version, generation: _generation, managedFields: _fields, ...kept } = metadata;
    const { 'deployment.kubernetes.io/revision': _revision, ...annotations } = metadata.annotations ?? {};
    return [metadata.uid, { ...object, metadata: { ...kept, annotations } }];
  });
  return Object.fromEntries(entries);
}
