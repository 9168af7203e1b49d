import { fieldAt, isFields } from '../objects/object.js';
import type { ObjectSchema } from '../schema/model.js';
import { propertyName } from './syntax.js';

/**
 * The type of a `oneOf` or `anyOf` whose branches name required fields, which is how a CRD says "one of these". It is
 * to be intersected with the record. It may allow more than the server does, and never less.
 */
export function choiceTypes({ constraints = {}, fields = {} }: ObjectSchema): string[] {
  return (['oneOf', 'anyOf'] as const).flatMap((keyword) => {
    const branches: unknown[] = Array.isArray(constraints[keyword]) ? constraints[keyword] : [];
    const lists = branches.map((branch) => [fieldAt(branch, 'required') ?? []].flat().map(String));
    const names = [...new Set(lists.flat())];
    const plain = (name: string): boolean =>
      Object.hasOwn(fields, name) && fields[name]?.schema.default === undefined && !fields[name]?.schema.nullable;
    if (lists.length === 0 || lists.some((list) => list.length === 0) || !names.every(plain)) return [];

    // Another branch's field may be ruled out only if its presence alone would satisfy that branch.
    const deciding =
      keyword === 'oneOf'
        ? lists.filter((list, index) => list.length === 1 && onlyRequires(branches[index])).flat()
        : [];
    const options = lists.map((list) => {
      const members = [
        ...list.map((name) => `${propertyName(name)}: {}`),
        ...deciding.filter((name) => !list.includes(name)).map((name) => `${propertyName(name)}?: never`),
      ];
      return `{ ${[...new Set(members)].join('; ')} }`;
    });
    return `(${options.join(' | ')})`;
  });
}

function onlyRequires(branch: unknown): boolean {
  if (!isFields(branch)) return false;
  const { required: _, properties = {}, ...rest } = branch;
  return (
    Object.keys(rest).length === 0 &&
    Object.values(properties as object).every((each) => isFields(each) && Object.keys(each).length === 0)
  );
}
