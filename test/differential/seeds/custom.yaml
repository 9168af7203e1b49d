apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: gadgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Gadget, plural: gadgets, singular: gadget, shortNames: [gd], categories: [all] }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {}, scale: { specReplicasPath: .spec.size, statusReplicasPath: .status.size } }
      additionalPrinterColumns: [{ name: Size, type: integer, jsonPath: .spec.size }]
      selectableFields: [{ jsonPath: .spec.mode }]
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            metadata: { type: object, properties: { name: { type: string, maxLength: 20 } } }
            status: { type: object, properties: { size: { type: integer, minimum: 0 } } }
            spec:
              type: object
              required: [mode, size]
              x-kubernetes-validations:
                - { rule: '!has(self.most) || self.size <= self.most', message: too large, fieldPath: .size }
                - { rule: "!has(self.ports) || self.ports.all(p, p.number != 22 || self.?mode.orValue('') == 'debug')" }
              properties:
                mode: { type: string, enum: [live, debug], default: live }
                size: { type: integer, format: int32, minimum: 1 }
                most: { type: integer, maximum: 100, exclusiveMaximum: true, nullable: true }
                ratio: { type: number, multipleOf: 0.25 }
                label: { type: string, pattern: '^(?i)[a-z]+$', minLength: 2, maxLength: 10 }
                limit:
                  { x-kubernetes-int-or-string: true, anyOf: [{ type: integer }, { type: string }], pattern: '^\d+%$' }
                memory:
                  {
                    type: string,
                    maxLength: 20,
                    x-kubernetes-validations: [{ rule: "quantity(self).isLessThan(quantity('1Gi'))" }],
                  }
                network:
                  {
                    type: string,
                    maxLength: 50,
                    x-kubernetes-validations: [{ rule: "isCIDR(self) && cidr(self).containsIP('10.0.0.1')" }],
                  }
                home:
                  {
                    type: string,
                    maxLength: 99,
                    x-kubernetes-validations: [{ rule: "isURL(self) && url(self).getScheme() == 'https'" }],
                  }
                pause: { type: string, format: duration }
                since: { type: string, format: date-time }
                address: { type: string, format: ipv4 }
                host: { type: string, format: hostname }
                link: { type: string, format: uri }
                blob: { type: string, format: byte }
                tags: { type: array, maxItems: 3, items: { type: string }, x-kubernetes-list-type: set }
                weights: { type: object, minProperties: 1, additionalProperties: { type: integer } }
                free: { type: object, x-kubernetes-preserve-unknown-fields: true }
                template:
                  { type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true }
                source:
                  {
                    type: object,
                    properties: { git: { type: string }, image: { type: string } },
                    oneOf: [{ required: [git] }, { required: [image] }],
                  }
                ports:
                  type: array
                  maxItems: 10
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [number, protocol]
                  items:
                    {
                      type: object,
                      required: [number],
                      properties: { number: { type: integer }, protocol: { type: string, default: TCP } },
                    }
---
apiVersion: example.com/v1
kind: Gadget
metadata: { name: one, labels: { a: b } }
spec:
  size: 2
  most: 5
  ratio: 0.5
  label: Abc
  limit: 5%
  memory: 64Mi
  network: 10.0.0.0/8
  home: https://example.com/a
  pause: 5m
  since: '2030-01-31T12:00:00Z'
  address: 10.0.0.1
  host: a.example.com
  link: https://example.com
  blob: aGVsbG8=
  tags: [a, b]
  weights: { a: 1 }
  free: { any: [thing] }
  template: { apiVersion: v1, kind: ConfigMap, metadata: { name: a, labels: { a: b } } }
  source: { git: main }
  ports: [{ number: 80 }, { number: 80, protocol: UDP }]
