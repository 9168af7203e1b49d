apiVersion: v1
kind: ServiceAccount
metadata: { name: web }
imagePullSecrets: [{ name: registry }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'web:reader' }
rules: [{ apiGroups: [''], resources: [pods], resourceNames: [a], verbs: [get] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: health }
aggregationRule: { clusterRoleSelectors: [{ matchLabels: { a: b } }] }
rules: [{ nonResourceURLs: [/healthz], verbs: [get] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: web }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader }
subjects: [{ kind: ServiceAccount, name: web }, { kind: Group, name: staff, apiGroup: rbac.authorization.k8s.io }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: web }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: health }
subjects: [{ kind: ServiceAccount, name: web, namespace: shop }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 5
  behavior:
    {
      scaleDown:
        { stabilizationWindowSeconds: 60, selectPolicy: Min, policies: [{ type: Pods, value: 1, periodSeconds: 60 }] },
    }
  metrics:
    - { type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 80 } } }
    - {
        type: ContainerResource,
        containerResource: { name: memory, container: web, target: { type: AverageValue, averageValue: 1Gi } },
      }
    - { type: Pods, pods: { metric: { name: requests }, target: { type: AverageValue, averageValue: 10 } } }
    - {
        type: Object,
        object:
          {
            describedObject: { apiVersion: v1, kind: Service, name: web },
            metric: { name: hits },
            target: { type: Value, value: 1k },
          },
      }
    - {
        type: External,
        external: { metric: { name: queue, selector: { matchLabels: { a: b } } }, target: { type: Value, value: 5 } },
      }
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: old }
spec:
  {
    scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web },
    maxReplicas: 5,
    targetCPUUtilizationPercentage: 50,
  }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec: { minAvailable: 50%, selector: { matchLabels: { app: web } }, unhealthyPodEvictionPolicy: AlwaysAllow }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: all }
spec: { hard: { requests.cpu: 4, services: 5, count/jobs.batch: 10, requests.storage: 1Ti } }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: scoped }
spec:
  {
    hard: { pods: 5, cpu: 1 },
    scopes: [Terminating],
    scopeSelector: { matchExpressions: [{ scopeName: PriorityClass, operator: In, values: [high] }] },
  }
---
apiVersion: v1
kind: LimitRange
metadata: { name: limits }
spec:
  limits:
    - {
        type: Container,
        min: { cpu: 100m },
        defaultRequest: { cpu: 200m },
        default: { cpu: 1 },
        max: { cpu: 2 },
        maxLimitRequestRatio: { cpu: 10 },
      }
    - { type: Pod, max: { memory: 1Gi } }
    - { type: PersistentVolumeClaim, min: { storage: 1Gi } }
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: high }
value: 1000
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: { name: safe }
handler: runsc
overhead: { podFixed: { cpu: 100m } }
scheduling: { nodeSelector: { a: b }, tolerations: [{ key: a, operator: Exists }] }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: checks }
webhooks:
  - name: checks.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig: { service: { name: hook, namespace: shop, path: /check, port: 8443 }, caBundle: aGVsbG8= }
    namespaceSelector: { matchLabels: { a: b } }
    matchConditions: [{ name: named, expression: "object.metadata.name != 'a'" }]
    rules:
      [
        {
          apiGroups: [apps],
          apiVersions: [v1],
          operations: [CREATE, UPDATE],
          resources: [deployments, deployments/scale],
          scope: Namespaced,
        },
      ]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: changes }
webhooks:
  - name: changes.example.com
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    clientConfig: { url: 'https://hook.example.com/change' }
    rules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*'] }]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v1.metrics.example.com }
spec:
  {
    group: metrics.example.com,
    version: v1,
    groupPriorityMinimum: 100,
    versionPriority: 10,
    insecureSkipTLSVerify: true,
    service: { name: a, namespace: b },
  }
