/**
 * kubectl lets the later lines of a bracketed collection or a quoted string start at any column, and real manifests
 * rely on it. The YAML standard does not. Leading space means nothing in those lines, so adding some makes the text
 * standard and keeps its meaning and its line numbers.
 */

const LEAD = / *(?:[-?:] +)*/y;
const PROPERTIES = /(?:[&!]\S* +)*/y;
const KEY = /(?:"(?:[^"\\\n]|\\.)*" *|'(?:[^'\n]|'')*' *|[^\s"'[{#|>](?:[^\n:#]|:(?=\S)|(?<=\S)#)*):(?:[ \t]+|(?=\n))/y;
const NO_VALUE = /(?:[&!]\S*|[-?:])?[ \t]*(?:#.*)?\n/y;

export function reindentFlow(document: string): string {
  const text = `${document}\n`;
  let result = '';
  let offset = 0;
  let parentColumn = -1;
  let insideScalar = false;
  const skip = (pattern: RegExp): boolean => {
    pattern.lastIndex = offset;
    const found = pattern.test(text);
    if (found) offset = pattern.lastIndex;
    return found;
  };

  while (offset < text.length) {
    const start = offset;
    let end = text.indexOf('\n', start) + 1;
    const indent = text.slice(start, end).search(/\S/);
    let padding = '';
    if (indent >= 0 && !(insideScalar && indent > parentColumn)) {
      skip(LEAD);
      const marker = text.slice(start, offset).trimEnd().length - 1;
      if (marker >= 0) parentColumn = marker;
      const column = offset - start;
      skip(PROPERTIES);
      if (skip(KEY)) parentColumn = column;
      else if (/^-\s*$/.test(text.slice(offset, end))) parentColumn = column;
      skip(PROPERTIES);
      const flow = `"'[{`.includes(text.charAt(offset));
      if (flow) {
        end = text.indexOf('\n', endOfFlow(text, offset)) + 1;
        padding = ' '.repeat(parentColumn + 1);
      }
      insideScalar = !flow && !skip(NO_VALUE);
    }
    result += `${text.slice(start, end - 1).replaceAll('\n', `\n${padding}`)}\n`;
    offset = end;
  }
  return result.slice(0, -1);
}

/** The offset of the character that closes the collection or string that opens at `start`. */
function endOfFlow(text: string, start: number): number {
  let depth = 0;
  let quote = '';
  // A quote opens a string only where a value starts: `[it's]` holds none.
  let atValue = true;
  for (let index = start; index < text.length; index++) {
    const character = text.charAt(index);
    if (quote) {
      if (quote === '"' ? character === '\\' : text.startsWith("''", index)) index++;
      else if (character === quote) quote = '';
    } else if (atValue && `"'`.includes(character)) quote = character;
    else if (character === '#' && /\s/.test(text.charAt(index - 1))) index = text.indexOf('\n', index);
    else if (/\S/.test(character)) {
      depth += Number('[{'.includes(character)) - Number(']}'.includes(character));
      atValue = '[{,:'.includes(character);
    }
    if (depth === 0 && !quote) return index;
  }
  return text.length - 1;
}
