import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../../test/support/files.js';
import { Catalog } from '../catalog.js';
import { everyKind } from '../releases.js';
import { readGo } from './read.js';

const shipped = everyKind(new Catalog());

/** Reads a module whose kind `Widget` has the given fields. In the sources, `~` stands for a backquote. */
function read(fields, { declarations = '', files = {}, markers = '', ...options } = {}) {
  const source = `// +groupName=acme.test
package v1

import (
  "time"
  core "k8s.io/api/core/v1"
  "k8s.io/apimachinery/pkg/api/resource"
  metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
  "example.test/Dep/kinds"
)

${markers}

// Widget is a sample.
type Widget struct {
  metav1.TypeMeta ~json:""~
  metav1.ObjectMeta ~json:"metadata,omitempty"~
${fields}
}

${declarations}
`.replaceAll('~', '`');
  const folder = folderWith({
    'op/go.mod': 'module example.test/op\n\nrequire (\n\texample.test/Dep v1.2.3 // indirect\n)\n',
    'op/api/v1/types.go': source,
    ...files,
  });
  const model = readGo([join(folder, 'op')], { env: { GOMODCACHE: join(folder, 'cache') }, shipped, ...options });
  const module = model['acme.test/v1'];
  return { model, module, fields: module.Widget.schema.fields };
}

test('a kind has its API version, plural, scope and description', () => {
  const { module } = read('', { markers: '// +kubebuilder:resource:shortName=w,scope=Cluster,path=widgetry' });
  expect(module.Widget).toMatchObject({
    apiVersion: 'acme.test/v1',
    resource: { plural: 'widgetry', namespaced: false },
    description: 'Widget is a sample.',
  });
});

test('tags and markers decide what is required', () => {
  const { fields } = read(`
    Plain string ~json:"plain"~
    Empty *string ~protobuf:"x" json:"empty,omitempty"~
    Zero metav1.Time ~json:"zero,omitzero"~
    // +optional
    Marked string ~json:"marked"~
    // +required
    Forced string ~json:"forced,omitempty"~
    // +k8s:alpha(since: "1.37")=+k8s:required
    Wrapped string ~json:"wrapped,omitempty"~
    // +k8s:ifEnabled(Gate)=+k8s:required
    Gated string ~json:"gated,omitempty"~
    Skipped func() ~json:"-"~
    hidden chan int
    Untagged, Too bool`);
  const required = Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, Boolean(field.required)]));
  expect(required).toEqual({
    metadata: false,
    plain: true,
    empty: false,
    zero: false,
    marked: false,
    forced: true,
    wrapped: true,
    gated: false,
    Untagged: true,
    Too: true,
  });
});

test('types map to their JSON forms', () => {
  const { fields } = read(
    `Bytes []byte ~json:"bytes"~
    Limits map[core.ResourceName]*resource.Quantity ~json:"limits"~
    Wait time.Duration ~json:"wait"~
    Count int64 ~json:"count,string"~
    Loose interface{} ~json:"loose"~
    Inner struct { A float64 ~json:"a,omitempty"~ } ~json:"inner"~
    // +listType=map
    // +listMapKey=name
    // +kubebuilder:validation:MaxItems=3
    Children []Widget ~json:"children"~
    // +kubebuilder:validation:Enum=a;"b;c"
    // +kubebuilder:default:=a
    Mode Alias ~json:"mode"~`,
    { declarations: 'type Alias = string' },
  );
  expect(Object.fromEntries(Object.entries(fields).map(([name, { schema }]) => [name, schema]))).toMatchObject({
    bytes: { type: 'string', format: 'byte' },
    limits: { type: 'object', values: { ref: 'apimachinery/api/resource.Quantity' } },
    wait: { type: 'integer' },
    count: { type: 'string' },
    loose: { type: 'any' },
    inner: { fields: { a: { schema: { type: 'number' } } } },
    children: {
      items: { ref: 'acme.test/v1.Widget' },
      listType: 'map',
      listKeys: ['name'],
      constraints: { maxItems: 3 },
    },
    mode: { type: 'string', enum: ['a', 'b;c'], default: 'a' },
  });
});

test('embedded structs are flattened, from any package, and own fields win', () => {
  const { fields } = read('core.LocalObjectReference ~json:",inline"~\n*base\nSize string ~json:"size"~', {
    declarations: 'type base struct {\nSize int ~json:"size"~\nColour string ~json:"colour"~\n}',
  });
  expect([Object.keys(fields), fields.size.schema.type]).toEqual([['metadata', 'name', 'size', 'colour'], 'string']);
});

test('constants make closed enums with +enum, and open ones without', () => {
  const { module } = read('', {
    declarations: `// +enum
type Closed string
// Deprecated: use Closed.
type Open string
const (
  prefix = "x/"
  B Closed = "b"
  A = Closed(prefix + "a")
  Untyped = "no"
  C Open = ~c~
)`,
  });
  expect(module.Closed.schema).toEqual({ type: 'string', enum: ['b', 'x/a'] });
  expect(module.Open).toMatchObject({ schema: { type: 'string', known: ['c'] }, deprecated: 'use Closed.' });
});

test('a dependency is found in the module cache', () => {
  const files = {
    'cache/example.test/!dep@v1.2.3/kinds/a.go':
      'package kinds\ntype Ref struct { Name string `json:"name"` }\ntype Unused string',
  };
  expect(Object.keys(read('Ref kinds.Ref ~json:"ref"~', { files }).model['example.test/Dep/kinds'])).toEqual(['Ref']);
});

test.each([
  ['Ref kinds.Ref', '', 'example.test/Dep/kinds.Ref', 'its source was not found'],
  [
    'Odd Odd',
    'type Odd struct{}\nfunc (o *Odd) MarshalJSON() ([]byte, error) { return nil, nil }',
    'example.test/op/api/v1.Odd',
    'it writes its own JSON',
  ],
  ['Hook Hook', 'type Hook func()', 'example.test/op/api/v1.Hook', 'JSON has nothing like func()'],
])('%s is an error that names the type and the remedy, which works', (field, declarations, type, reason) => {
  const expected = {
    message: `the Go type ${type} cannot be mapped: ${reason}`,
    hint: expect.stringContaining('--overrides'),
    location: { file: expect.stringMatching(/types\.go$/), line: expect.any(Number) },
  };
  expect(() => read(field, { declarations })).toThrow(expect.objectContaining(expected));
  expect(
    JSON.stringify(read(field, { declarations, overrides: new Map([[type, { type: 'boolean' }]]) }).module),
  ).toContain('"boolean"');
});

test('a broken struct is an error, and an unmappable type that no kind needs is reported', () => {
  expect(() => read('Good string\n= what')).toThrow('syntax error');
  const skipped = [];
  const { module } = read('', {
    declarations: 'type Spare struct { C chan int ~json:"c"~ }',
    onSkip: (error) => skipped.push(error.message),
  });
  expect([Object.keys(module), skipped]).toEqual([['Widget'], [expect.stringContaining('Spare')]]);
});
