apiVersion: v1
kind: Pod
metadata:
  name: everything
  labels: { app: web, example.com/tier: front }
  annotations: { example.com/note: any text, controller.kubernetes.io/pod-deletion-cost: '5' }
  finalizers: [example.com/cleanup]
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: d9607e19, controller: true }]
spec:
  activeDeadlineSeconds: 60
  hostname: web
  subdomain: all
  restartPolicy: OnFailure
  terminationGracePeriodSeconds: 20
  imagePullSecrets: [{ name: registry }]
  initContainers:
    - { name: setup, image: setup:1, command: [run] }
    - { name: proxy, image: proxy:1, restartPolicy: Always, readinessProbe: { grpc: { port: 9000 } } }
  containers:
    - name: web
      image: web:1
      imagePullPolicy: Always
      terminationMessagePolicy: File
      ports: [{ name: http, containerPort: 80, hostPort: 8080, protocol: TCP }, { name: metrics, containerPort: 9090 }]
      env:
        - { name: PLAIN, value: text }
        - { name: NODE, valueFrom: { fieldRef: { apiVersion: v1, fieldPath: spec.nodeName } } }
        - { name: LABEL, valueFrom: { fieldRef: { fieldPath: "metadata.labels['app']" } } }
        - { name: CPU, valueFrom: { resourceFieldRef: { resource: limits.cpu, divisor: 1m } } }
        - { name: MODE, valueFrom: { configMapKeyRef: { name: web, key: mode } } }
        - { name: TOKEN, valueFrom: { secretKeyRef: { name: web, key: token } } }
      envFrom: [{ prefix: A_, configMapRef: { name: web } }, { secretRef: { name: web } }]
      resources:
        requests: { cpu: 100m, memory: 64Mi, example.com/gpu: 1, hugepages-2Mi: 4Mi }
        limits: { cpu: 1, memory: 128Mi, example.com/gpu: 1, hugepages-2Mi: 4Mi }
      resizePolicy: [{ resourceName: cpu, restartPolicy: RestartContainer }]
      livenessProbe:
        { httpGet: { path: /, port: http, scheme: HTTP, httpHeaders: [{ name: X-A, value: b }] }, periodSeconds: 5 }
      readinessProbe: { tcpSocket: { port: 80 }, successThreshold: 2 }
      startupProbe: { exec: { command: [check] }, terminationGracePeriodSeconds: 5 }
      lifecycle: { postStart: { exec: { command: [warm] } }, preStop: { sleep: { seconds: 5 } } }
      volumeMounts:
        - { name: scratch, mountPath: /tmp, subPath: a/b, mountPropagation: HostToContainer }
        - { name: config, mountPath: /etc/web, readOnly: true, recursiveReadOnly: Enabled }
      volumeDevices: [{ name: data, devicePath: /dev/data }]
  volumes:
    - { name: scratch, emptyDir: { medium: Memory, sizeLimit: 1Gi } }
    - { name: config, configMap: { name: web, defaultMode: 420, items: [{ key: a, path: a.conf, mode: 256 }] } }
    - { name: data, persistentVolumeClaim: { claimName: data } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: placed }
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 100
  revisionHistoryLimit: 3
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 } }
  selector: { matchLabels: { app: web }, matchExpressions: [{ key: tier, operator: In, values: [front] }] }
  template:
    metadata:
      {
        labels: { app: web, tier: front },
        annotations: { container.apparmor.security.beta.kubernetes.io/web: unconfined },
      }
    spec:
      serviceAccountName: web
      priorityClassName: high
      runtimeClassName: safe
      nodeSelector: { kubernetes.io/os: linux }
      os: { name: linux }
      dnsPolicy: None
      dnsConfig: { nameservers: [10.0.0.2], searches: [example.com], options: [{ name: ndots, value: '2' }] }
      hostAliases: [{ ip: 10.0.0.3, hostnames: [db.local] }]
      readinessGates: [{ conditionType: example.com/ready }]
      schedulingGates: [{ name: example.com/hold }]
      resourceClaims: [{ name: gpu, resourceClaimTemplateName: gpu }]
      resources: { requests: { cpu: 1 }, limits: { cpu: 2 } }
      tolerations:
        - { key: a, operator: Equal, value: b, effect: NoSchedule }
        - { operator: Exists, effect: NoExecute, tolerationSeconds: 5 }
      topologySpreadConstraints:
        - {
            maxSkew: 1,
            minDomains: 2,
            topologyKey: zone,
            whenUnsatisfiable: DoNotSchedule,
            labelSelector: { matchLabels: { app: web } },
            matchLabelKeys: [hash],
          }
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  [{ key: zone, operator: In, values: [a] }, { key: cores, operator: Gt, values: ['4'] }]
                matchFields: [{ key: metadata.name, operator: NotIn, values: [node-1] }]
          preferredDuringSchedulingIgnoredDuringExecution:
            [{ weight: 5, preference: { matchExpressions: [{ key: ssd, operator: Exists }] } }]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            [
              {
                topologyKey: zone,
                namespaces: [a],
                labelSelector: { matchLabels: { app: web } },
                matchLabelKeys: [hash],
              },
            ]
          preferredDuringSchedulingIgnoredDuringExecution:
            [{ weight: 9, podAffinityTerm: { topologyKey: zone, namespaceSelector: {} } }]
      containers:
        [
          {
            name: web,
            image: web:1,
            resources: { claims: [{ name: gpu }], requests: { cpu: 500m }, limits: { cpu: 1 } },
          },
        ]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: secured }
spec:
  updateStrategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 10% } }
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      hostNetwork: true
      hostPID: true
      securityContext:
        runAsUser: 1000
        fsGroup: 2000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [5]
        sysctls: [{ name: kernel.shm_rmid_forced, value: '1' }]
        seccompProfile: { type: Localhost, localhostProfile: profiles/a.json }
      containers:
        - name: agent
          image: agent:1
          ports: [{ containerPort: 9100, hostPort: 9100 }]
          securityContext: { privileged: true, appArmorProfile: { type: Localhost, localhostProfile: agent } }
          volumeMounts: [{ name: host, mountPath: /host, mountPropagation: Bidirectional }]
        - {
            name: small,
            image: small:1,
            securityContext: { allowPrivilegeEscalation: false, runAsGroup: 5, capabilities: { add: [NET_ADMIN] } },
          }
      volumes:
        - { name: host, hostPath: { path: /var, type: Directory } }
        - { name: secret, secret: { secretName: s, items: [{ key: a, path: a }] } }
        - name: facts
          downwardAPI:
            items:
              [
                { path: labels, fieldRef: { fieldPath: metadata.labels } },
                { path: memory, resourceFieldRef: { containerName: agent, resource: limits.memory, divisor: 1Mi } },
              ]
        - name: all
          projected:
            sources:
              - serviceAccountToken: { path: token, expirationSeconds: 3600 }
              - configMap: { name: c, items: [{ key: a, path: a }] }
              - secret: { name: s, items: [{ key: b, path: b }] }
        - { name: csi, csi: { driver: csi.example.com, nodePublishSecretRef: { name: s } } }
        - name: brief
          ephemeral:
            {
              volumeClaimTemplate:
                {
                  metadata: { labels: { a: b } },
                  spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } },
                },
            }
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: disks }
spec:
  selector: { matchLabels: { app: disks } }
  template:
    metadata: { labels: { app: disks } }
    spec:
      containers: [{ name: main, image: a }]
      volumes:
        - { name: a, nfs: { server: nfs.local, path: /a } }
        - { name: b, iscsi: { targetPortal: '10.0.0.1:3260', iqn: 'iqn.2030-01.com.example:a', lun: 1 } }
        - { name: c, awsElasticBlockStore: { volumeID: v, partition: 1 } }
        - { name: d, gcePersistentDisk: { pdName: p } }
        - { name: e, azureDisk: { diskName: d, diskURI: 'https://a.test/d' } }
        - { name: f, fc: { targetWWNs: [w], lun: 2 } }
        - { name: g, rbd: { monitors: [m], image: i } }
        - { name: h, flexVolume: { driver: a/b, options: { a: b } } }
        - { name: i, gitRepo: { repository: r, directory: d } }
---
apiVersion: v1
kind: ReplicationController
metadata: { name: windows }
spec:
  replicas: 1
  selector: { app: windows }
  template:
    metadata: { labels: { app: windows } }
    spec:
      os: { name: windows }
      hostNetwork: true
      securityContext: { windowsOptions: { hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM' } }
      containers: [{ name: main, image: a, securityContext: { windowsOptions: { gmsaCredentialSpecName: spec } } }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  serviceName: db
  replicas: 3
  podManagementPolicy: Parallel
  ordinals: { start: 1 }
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Retain }
  updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 1 } }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers:
        [
          {
            name: db,
            image: db:1,
            ports: [{ containerPort: 5432 }],
            volumeMounts: [{ name: data, mountPath: /data }, { name: run, mountPath: /run }],
          },
        ]
      volumes: [{ name: run, emptyDir: {} }]
  volumeClaimTemplates:
    [{ metadata: { name: data }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } } }]
---
apiVersion: batch/v1
kind: Job
metadata: { name: indexed }
spec:
  completions: 5
  parallelism: 2
  completionMode: Indexed
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  ttlSecondsAfterFinished: 60
  managedBy: example.com/queue
  successPolicy: { rules: [{ succeededIndexes: '0,2-3', succeededCount: 2 }] }
  podFailurePolicy:
    rules:
      - { action: FailIndex, onExitCodes: { containerName: main, operator: In, values: [1, 42] } }
      - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: 'True' }] }
  template: { spec: { restartPolicy: Never, containers: [{ name: main, image: a }] } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: nightly }
spec:
  schedule: '*/5 1-3 * jan,jul mon-fri'
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  jobTemplate:
    {
      spec:
        { backoffLimit: 2, template: { spec: { restartPolicy: OnFailure, containers: [{ name: main, image: a }] } } },
    }
