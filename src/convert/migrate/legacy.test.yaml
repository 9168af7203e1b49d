# Objects in removed APIs that Kubernetes 1.20 or 1.24 serves beside their successors.
apiVersion: extensions/v1beta1
kind: Ingress
metadata: { name: legacy }
spec:
  backend: { serviceName: fallback, servicePort: 80 }
  rules:
    - host: example.com
      http:
        paths:
          - { path: /a, backend: { serviceName: a, servicePort: http } }
          - { path: /b, pathType: Prefix, backend: { resource: { apiGroup: example.com, kind: Bucket, name: b } } }
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: ValidatingWebhookConfiguration
metadata: { name: legacy }
webhooks:
  - name: a.example.com
    sideEffects: None
    clientConfig: { service: { name: a, namespace: a } }
    rules: [{ apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [none] }]
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: { name: relics.example.com }
spec:
  group: example.com
  names: { kind: Relic, plural: relics }
  version: v1
  preserveUnknownFields: false
  subresources: { status: {} }
  additionalPrinterColumns: [{ name: Size, type: integer, JSONPath: .spec.size }]
  validation:
    openAPIV3Schema:
      type: object
      properties: { spec: { type: object, properties: { size: { type: integer, minimum: 1 } } } }
---
apiVersion: rbac.authorization.k8s.io/v1beta1
kind: RoleBinding
metadata: { name: legacy }
roleRef: { kind: ClusterRole, name: view }
subjects: [{ kind: User, name: someone }, { kind: ServiceAccount, name: default }]
---
apiVersion: scheduling.k8s.io/v1beta1
kind: PriorityClass
metadata: { name: legacy }
value: 7
---
apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata: { name: legacy }
spec:
  maxReplicas: 3
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  metrics:
    - { type: Resource, resource: { name: cpu, targetAverageUtilization: 50 } }
    - { type: Resource, resource: { name: memory, targetAverageValue: 1Gi } }
    - { type: Pods, pods: { metricName: a, targetAverageValue: '5', selector: { matchLabels: { a: b } } } }
    - { type: Object, object: { metricName: b, targetValue: '7', target: { kind: Service, name: web } } }
    - { type: External, external: { metricName: c, targetValue: '9', metricSelector: { matchLabels: { c: d } } } }
    - { type: External, external: { metricName: d, targetAverageValue: '9' } }
---
apiVersion: batch/v1beta1
kind: CronJob
metadata: { name: legacy }
spec:
  schedule: '@daily'
  jobTemplate: { spec: { template: { spec: { restartPolicy: Never, containers: [{ name: a, image: a }] } } } }
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: { name: legacy }
spec: { minAvailable: 1, selector: { matchLabels: { app: web } } }
---
apiVersion: discovery.k8s.io/v1beta1
kind: EndpointSlice
metadata: { name: legacy }
addressType: IPv4
endpoints: [{ addresses: [10.0.0.1], nodeName: a, topology: { topology.kubernetes.io/zone: z } }]
