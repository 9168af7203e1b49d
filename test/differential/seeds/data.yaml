apiVersion: v1
kind: ConfigMap
metadata: { name: web, labels: { a: b } }
data: { app.conf: text, MODE: live }
binaryData: { logo: aGVsbG8= }
---
apiVersion: v1
kind: Secret
metadata: { name: tls }
type: kubernetes.io/tls
data: { tls.crt: aGVsbG8= }
stringData: { tls.key: hello }
---
apiVersion: v1
kind: Secret
metadata: { name: registry }
type: kubernetes.io/dockerconfigjson
stringData: { .dockerconfigjson: '{"auths":{}}' }
---
apiVersion: v1
kind: Namespace
metadata: { name: shop }
spec: { finalizers: [kubernetes] }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec:
  accessModes: [ReadWriteOncePod]
  storageClassName: fast
  volumeMode: Block
  selector: { matchLabels: { a: b } }
  resources: { requests: { storage: 1Gi } }
  dataSource: { apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: old }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: local }
spec:
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1Gi }
  persistentVolumeReclaimPolicy: Retain
  local: { path: /disk }
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: host, operator: In, values: [a] }] }] } }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: remote }
spec:
  accessModes: [ReadWriteMany, ReadOnlyMany]
  capacity: { storage: 1Gi }
  storageClassName: fast
  csi: { driver: csi.example.com, volumeHandle: a, nodePublishSecretRef: { name: s, namespace: a } }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: fast }
provisioner: example.com/disk
parameters: { type: ssd }
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{ matchLabelExpressions: [{ key: zone, values: [a, b] }] }]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: csi.example.com }
spec:
  {
    attachRequired: false,
    fsGroupPolicy: File,
    volumeLifecycleModes: [Persistent],
    tokenRequests: [{ audience: a, expirationSeconds: 3600 }],
  }
