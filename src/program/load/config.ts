import { KubelatheError } from '../../base/errors.js';
import { fieldAt, type Fields, isFields, setField } from '../../objects/object.js';
import { readDocuments } from '../../yaml/documents.js';
import { readTextFile } from './inputs.js';

/** A program's `config`: YAML or JSON files in order, then `a.b=value` settings. Later values win; mappings merge. */
export function readConfig(files: readonly string[], settings: readonly string[]): Fields {
  return [...files.flatMap(readConfigFile), ...settings.map(readSetting)].reduce(mergeConfig, {});
}

export function mergeConfig(base: Fields, overrides: Fields): Fields {
  const merged = { ...base };
  for (const [name, value] of Object.entries(overrides)) {
    const earlier = fieldAt(base, name);
    setField(merged, name, isFields(earlier) && isFields(value) ? mergeConfig(earlier, value) : value);
  }
  return merged;
}

function readConfigFile(file: string): Fields[] {
  return readDocuments(readTextFile(file), file).map(({ value, line }) => {
    if (isFields(value)) return value;
    throw new KubelatheError('unreadable-input', 'a config file must be a mapping of names to values', {
      location: { file, line },
    });
  });
}

function readSetting(setting: string): Fields {
  const [, path, text = ''] = /^([^=.]+(?:\.[^=.]+)*)=(.*)$/s.exec(setting) ?? [];
  if (!path) throw new KubelatheError('usage', '--set takes key=value');
  return path.split('.').reduceRight<unknown>((value, name) => ({ [name]: value }), settingValue(text)) as Fields;
}

/** Text becomes a number only if the number prints as the same text, so the image tags `1.10` and `007` stay text. */
function settingValue(text: string): unknown {
  if (text === 'true' || text === 'false') return text === 'true';
  return /^-?\d+$/.test(text) && String(Number(text)) === text ? Number(text) : text;
}
