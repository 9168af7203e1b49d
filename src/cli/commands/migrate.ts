import { readFileSync, writeFileSync } from 'node:fs';
import { type Migration, migrator } from '../../convert/migrate/migrate.js';
import { editsBetween, rewrite } from '../../convert/migrate/rewrite.js';
import { readDocuments } from '../../objects/documents.js';
import { KubelatheError } from '../../objects/errors.js';
import { formatPath } from '../../objects/field-path.js';
import { displayName, identityOf } from '../../objects/identity.js';
import { canonicalJson, toJson } from '../../objects/json.js';
import { formatLocation } from '../../objects/location.js';
import { isFields } from '../../objects/object.js';
import { parseRelease } from '../../objects/release.js';
import { count, encodeLike } from '../../objects/text.js';
import { writeYaml } from '../../objects/yaml/write.js';
import { declare, listItems } from '../../program/collection.js';
import { findInputs } from '../../program/inputs.js';
import { resolveOffline } from '../../program/offline.js';
import { NO_CLUSTER } from '../../program/resolve.js';
import { EXIT } from '../exit.js';
import type { ProgramFlags } from '../flags.js';
import { loadInputs, offlineOptions } from '../inputs.js';
import { note, printJson } from '../terminal.js';

export async function run(
  inputs: string[],
  flags: ProgramFlags & { to: string; write?: boolean; output: 'yaml' | 'json' },
): Promise<void> {
  const migrate = migrator(parseRelease(flags.to));
  if (flags.write && inputs.includes('-')) throw new KubelatheError('usage', '--write cannot edit stdin');
  const texts = new Map<string, string>();
  const program = await loadInputs(inputs, { lenient: true, onText: (file, text) => texts.set(file, text) });
  const editable = new Set(
    findInputs(inputs.length > 0 ? inputs : ['.']).flatMap(({ type, file }) =>
      type === 'manifest' || type === 'stdin' ? file : [],
    ),
  );
  const { objects } = await resolveOffline(program, offlineOptions({ ...flags, kube: flags.to }), {
    ...NO_CLUSTER,
    secrets: 'skip',
  });

  const migrations = new Map<string, Migration>();
  const items = objects.map(({ manifest, origin }) => {
    const migration = migrate(declare(manifest, origin).manifest);
    const { object, notes, obstacle } = migration;
    const subject = `${formatLocation(origin())}: ${displayName(identityOf(manifest))}`;
    const edits = editsBetween(manifest, object);
    if (edits.length > 0)
      note(
        `${subject}: ${manifest.apiVersion === object.apiVersion ? 'updated' : `${manifest.apiVersion} → ${object.apiVersion}`}`,
      );
    if (edits.length > 0 && editable.has(origin().file)) migrations.set(canonicalJson(manifest), migration);
    else
      for (const { path, value } of edits)
        note(
          `  ${formatLocation(origin(path))}: ${value === undefined ? `remove ${formatPath(path)}` : `set ${formatPath(path)} to ${toJson(value)}`}`,
        );
    for (const message of notes) note(`warning: ${subject}: ${message}`, 'yellow');
    if (obstacle) note(`error: ${subject} stays as it is: ${obstacle}`, 'red');
    if (obstacle ?? (flags.write && edits.length > 0 && !editable.has(origin().file))) process.exitCode = EXIT.no;
    return object;
  });

  if (flags.write) {
    const edited = [...texts].filter(([file, text]) => editable.has(file) && editFile(file, text, migrations));
    note(edited.length > 0 ? `Edited ${count(edited.length, 'file')}.` : 'No file was edited.', 'bold');
  }
  if (flags.output === 'json') printJson({ apiVersion: 'v1', kind: 'List', items });
  else if (!flags.write) process.stdout.write(writeYaml(items));
}

/** `migrations` are by the canonical JSON of each old object. */
function editFile(file: string, text: string, migrations: ReadonlyMap<string, Migration>): boolean {
  const migrated = (value: unknown): unknown => {
    const items = isFields(value) ? listItems(value) : undefined;
    if (!items || !isFields(value)) return migrations.get(canonicalJson(value))?.object ?? value;
    const all = items.map(migrated);
    return all.every((item, index) => item === items[index])
      ? value
      : { ...value, apiVersion: 'v1', kind: 'List', items: all };
  };
  if (!/\bapiVersion\b/.test(text)) return false;
  let [edited, offset] = ['', 0];
  const whole = text.endsWith('\n') ? text : `${text}\n`;
  for (const document of readDocuments(whole, file)) {
    const [wanted, start] = [migrated(document.value), whole.indexOf(document.source, offset)];
    if (wanted === document.value) continue;
    if (start < 0)
      throw new KubelatheError('unreadable-input', 'this document cannot be edited in place', {
        location: { file, line: document.line },
        hint: 'Run the command without --write.',
      });
    edited += whole.slice(offset, start) + rewrite(document, wanted);
    offset = start + document.source.length;
  }
  if (offset > 0) writeFileSync(file, encodeLike(readFileSync(file), edited + whole.slice(offset)));
  return offset > 0;
}
