apiVersion: v1
kind: Service
metadata: { name: balanced }
spec:
  type: LoadBalancer
  selector: { app: web }
  externalTrafficPolicy: Local
  loadBalancerClass: example.com/internal
  loadBalancerSourceRanges: [10.0.0.0/8]
  externalIPs: [192.0.2.1]
  sessionAffinity: ClientIP
  sessionAffinityConfig: { clientIP: { timeoutSeconds: 60 } }
  ports:
    [
      { name: http, port: 80, targetPort: http, nodePort: 31080, appProtocol: http },
      { name: dns, port: 53, protocol: UDP, targetPort: 5353 },
    ]
---
apiVersion: v1
kind: Service
metadata: { name: plain }
spec:
  {
    selector: { app: web },
    ports: [{ port: 80 }],
    ipFamilies: [IPv4],
    ipFamilyPolicy: SingleStack,
    trafficDistribution: PreferClose,
  }
---
apiVersion: v1
kind: Service
metadata: { name: headless }
spec: { clusterIP: None, selector: { app: db } }
---
apiVersion: v1
kind: Service
metadata: { name: outside }
spec: { type: ExternalName, externalName: db.example.com }
---
apiVersion: v1
kind: Endpoints
metadata: { name: outside }
subsets:
  [
    {
      addresses: [{ ip: 192.0.2.1, hostname: a }],
      ports: [{ name: a, port: 80 }, { name: b, port: 81, protocol: UDP }],
    },
  ]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: outside }
addressType: IPv4
endpoints: [{ addresses: [192.0.2.1], hostname: a }]
ports: [{ name: a, port: 80, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: web }
spec:
  ingressClassName: main
  defaultBackend: { resource: { apiGroup: example.com, kind: Bucket, name: static } }
  tls: [{ hosts: [a.example.com], secretName: tls }]
  rules:
    - host: '*.example.com'
      http:
        paths:
          - { path: /api, pathType: Prefix, backend: { service: { name: api, port: { number: 80 } } } }
          - { path: /, pathType: ImplementationSpecific, backend: { service: { name: web, port: { name: http } } } }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: main }
spec:
  {
    controller: example.com/ingress,
    parameters: { apiGroup: example.com, kind: Settings, name: main, scope: Namespace, namespace: a },
  }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: web }
spec:
  podSelector: { matchLabels: { app: web } }
  policyTypes: [Ingress, Egress]
  ingress:
    [
      {
        from: [{ namespaceSelector: { matchExpressions: [{ key: a, operator: Exists }] }, podSelector: {} }],
        ports: [{ port: http }],
      },
    ]
  egress:
    [
      {
        to: [{ ipBlock: { cidr: 10.0.0.0/8, except: [10.1.0.0/16] } }],
        ports: [{ protocol: UDP, port: 53, endPort: 60 }],
      },
    ]
