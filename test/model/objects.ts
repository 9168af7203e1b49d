/** The objects that stacks and people make in the model. An object's place is `home`, `data` or the cluster. */

import { claim, configMap, deployment, namespace, secret, widget } from '../support/objects.js';

/** Each has a kind called Widget. No program of the first stack uses the last. */
export const GROUPS = ['one.example.com', 'two.example.com', 'three.example.com'];

export const KINDS = [
  configMap(''),
  secret(''),
  claim(''),
  deployment(''),
  ...GROUPS.map((group) => widget(group, '')),
].map(({ apiVersion, kind }) => ({ apiVersion, kind }));

const settings = (name) => (version) => configMap(name, { version, [`only-in-${version}`]: '' });
const sized = (group, name) => (version) => widget(group, name, { version });

/**
 * `make` takes a version and the ways to use a secret. `stacks` may declare the object. `byHand` marks those that a
 * person may have made first: none has a secret outside a Secret, since no tool could know of one in a stranger's field.
 */
export const SLOTS = {
  data: { stacks: ['app'], byHand: true, make: (_version, { data }) => namespace(data) },
  settings: { place: 'home', stacks: ['app'], byHand: true, make: settings('settings') },
  contested: { place: 'home', stacks: ['app', 'neighbour'], byHand: true, make: settings('contested') },
  immutable: {
    place: 'home',
    stacks: ['app'],
    make: (version) => ({ ...configMap('immutable', { version }), immutable: true }),
  },
  widgetOne: { place: 'home', stacks: ['app'], byHand: true, make: sized(GROUPS[0], 'twin') },
  widgetTwo: { place: 'home', stacks: ['app'], byHand: true, make: sized(GROUPS[1], 'twin') },
  homeClaim: { place: 'home', stacks: ['app'], byHand: true, make: () => claim('cache') },
  dataClaim: { place: 'data', stacks: ['app'], byHand: true, make: () => claim('database') },
  dataSettings: { place: 'data', stacks: ['app'], byHand: true, make: settings('settings') },
  credentials: {
    place: 'home',
    stacks: ['app'],
    byHand: true,
    make: (version, { PASSWORD }) => secret('credentials', { version, password: PASSWORD }),
  },
  link: {
    place: 'home',
    stacks: ['app'],
    make: (version, { PASSWORD, text }) =>
      widget(GROUPS[0], 'link', { url: text`pg://app:${PASSWORD}@db-${version}.example.com` }),
  },
  derived: {
    place: 'home',
    stacks: ['app'],
    derivedFrom: 'TOKEN',
    make: (version, { TOKEN }) => configMap('derived', { version, token: TOKEN, base64: btoa(`app:${TOKEN}`) }),
  },
  web: {
    place: 'home',
    stacks: ['app'],
    make(version, { PASSWORD, TOKEN }) {
      const args = [
        ['--token', TOKEN, '--password', PASSWORD],
        ['--password', PASSWORD, '--token', TOKEN],
        ['--verbose', '--token', TOKEN, '--password', PASSWORD],
        ['--token', TOKEN, '--verbose'],
      ][Number(version) % 4];
      return deployment('web', { replicas: 0, container: { image: `app:${version}`, args } });
    },
  },
  neighbourSettings: { place: 'home', stacks: ['neighbour'], make: settings('neighbour') },
  neighbourWidget: { place: 'data', stacks: ['neighbour'], make: sized(GROUPS[2], 'neighbour') },
  neighbourClaim: { place: 'data', stacks: ['neighbour'], make: () => claim('neighbour') },
  protectedClaim: { place: 'data', stacks: ['neighbour'], protect: true, make: () => claim('protected') },
  strayWidget: { place: 'data', stacks: [], byHand: true, make: sized(GROUPS[2], 'stray') },
  lateClaim: { place: 'data', stacks: [], make: () => claim('late') },
  ownedSettings: { place: 'home', stacks: [], byHand: true, owner: 'settings', make: settings('owned') },
  ownedClaim: { place: 'home', stacks: [], byHand: true, owner: 'settings', make: () => claim('owned') },
  broken: { place: 'home', stacks: [], make: (version, { stack }) => configMap(`broken-${stack}`, { version }) },
};

const joined = (strings, ...values) => String.raw({ raw: strings }, ...values);

/** A slot's object in some namespaces. With no `values`, each secret is `<VARIABLE>`. */
export function manifestOf(slot, version, namespaces, values = {}) {
  const { place, make } = SLOTS[slot];
  const object = make(version, { PASSWORD: '<PASSWORD>', TOKEN: '<TOKEN>', text: joined, ...namespaces, ...values });
  const metadata = { ...object.metadata, ...(place && { namespace: namespaces[place] }), annotations: { version } };
  return { ...object, metadata };
}

/** `Kind.group/namespace/name`. */
export function keyOf({ apiVersion, kind, metadata: { namespace: within = '', name } }) {
  return `${[kind, ...apiVersion.split('/').slice(0, -1)].join('.')}/${within}/${name}`;
}

/** Whether the value of `adopt` or `allowDataLoss` covers an object. */
export function names(selection, object) {
  const [groupKind, , name] = keyOf(object).split('/');
  const forms = [`${object.kind}/${name}`, `${groupKind}/${name}`];
  return selection === true || (Array.isArray(selection) && selection.some((form) => forms.includes(form)));
}

/** All that the model sets in an object, the same for a manifest and for its live form, with base64 decoded. */
export function contentOf({ kind, metadata, data, stringData, spec }) {
  const decoded = Object.entries(data ?? {}).map(([key, value]) => [
    key,
    kind === 'Secret' || key === 'base64' ? Buffer.from(value, 'base64').toString() : value,
  ]);
  const [container] = spec?.template?.spec.containers ?? [];
  return {
    version: metadata.annotations?.version,
    ...Object.fromEntries(decoded.map(([key, value]) => [`data.${key}`, value])),
    ...Object.fromEntries(Object.entries(stringData ?? {}).map(([key, value]) => [`data.${key}`, value])),
    ...(kind === 'Widget' && { spec }),
    ...(container && { image: container.image, args: container.args }),
  };
}
