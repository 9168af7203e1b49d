import { ignoreStatus } from '../../client/api-error.js';
import type { Client } from '../../client/client.js';
import { PersistentVolume, PersistentVolumeClaim } from '../../generated/api/core/v1.js';
import { StorageClass } from '../../generated/api/storage/v1.js';
import { keepReconciled } from './reconcile.js';
import { AS_NODE } from './registration.js';

const DRIVER = 'sandbox.kubelathe';
/** The volume controller sets this on a PVC when a volume should be provisioned for it. */
const PROVISIONER = 'volume.beta.kubernetes.io/storage-provisioner';

/** Adds a default StorageClass, and plays the provisioner of every class. The volumes hold nothing. */
export async function runVolumes(client: Client): Promise<void> {
  const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
  await client.apply(StorageClass({ metadata: { name: 'standard', annotations }, provisioner: DRIVER }), AS_NODE);

  keepReconciled(client, PersistentVolumeClaim, async ({ metadata, spec }) => {
    const provisioner = metadata.annotations?.[PROVISIONER];
    if (!provisioner || spec.volumeName || metadata.deletionTimestamp) return 'done';
    const storageClassName =
      metadata.annotations?.['volume.beta.kubernetes.io/storage-class'] ?? spec.storageClassName ?? '';
    const { reclaimPolicy } = await client.get(StorageClass, { name: storageClassName });
    const { name, namespace, uid } = metadata;
    const volume = PersistentVolume({
      metadata: { name: `pvc-${uid}`, annotations: { 'pv.kubernetes.io/provisioned-by': provisioner } },
      spec: {
        accessModes: spec.accessModes,
        volumeMode: spec.volumeMode,
        capacity: spec.resources?.requests,
        storageClassName,
        persistentVolumeReclaimPolicy: reclaimPolicy,
        claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name, namespace, uid },
        csi: { driver: DRIVER, volumeHandle: uid },
      },
    });
    await client.create(volume, AS_NODE).catch(ignoreStatus(409));
    return 'done';
  });

  keepReconciled(client, PersistentVolume, async ({ metadata, spec, status }) => {
    const spent = status?.phase === 'Released' && spec?.persistentVolumeReclaimPolicy === 'Delete';
    if (spent && spec.csi?.driver === DRIVER && !metadata.deletionTimestamp)
      await client.delete(PersistentVolume, metadata);
    return 'done';
  });
}
