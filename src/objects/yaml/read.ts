import { EVENT_ID, type Event, parseEvents, YAMLException } from 'js-yaml';
import { KubelatheError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { LineCounter } from '../location.js';
import { type AliasBudget, DocumentBuilder } from './construct.js';
import { reindentFlow } from './reindent.js';

export interface Document {
  value: unknown;
  /** The line of the file on which the value starts. */
  line: number;
}

/** kubectl cuts a file at these lines before it parses anything. */
const SEPARATOR = /(?<![^\n])---[ \t]*(?:#.*)?(?![^\n])/g;

/** Common causes of a syntax error. The first two are sought on the faulty line, and the rest anywhere in its document. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^ *\t/, 'This line is indented with a tab. YAML allows only spaces.'],
  [/\{\{/, 'This looks like a Helm or Go template. Render it first.'],
  [/^```/, 'This is still inside a Markdown code fence. Remove the lines of backquotes.'],
  [
    /(?:^ *|[:-])\u00A0/,
    'There is a no-break space here, as text copied from a web page has. Replace it with a plain one.',
  ],
  [/^\s*\/[/*]/, 'Neither YAML nor JSON has // or /* comments.'],
];

/** Reads the documents of a YAML text, leaving out empty ones. `firstLine` is where the text starts in its file. */
export function readYaml(text: string, file: string, firstLine = 1): Document[] {
  const documents: Document[] = [];
  const lines = new LineCounter(text);
  const budget: AliasBudget = { nodes: LIMITS.aliasNodes };
  let start = 0;
  for (const separator of [...text.matchAll(SEPARATOR), undefined]) {
    const source = text.slice(start, separator?.index);
    const line = firstLine + lines.lineAt(start) - 1;
    try {
      const document = readDocument(source.endsWith('\n') ? source : `${source}\n`, budget);
      if (document.value !== null) documents.push({ value: document.value, line: line + document.line - 1 });
    } catch (error) {
      throw error instanceof YAMLException ? explain(error, source, file, line) : error;
    }
    if (separator) start = separator.index + separator[0].length;
  }
  return documents;
}

function readDocument(written: string, budget: AliasBudget): Document {
  // Directives belong to the next document, from which the separator has cut them off.
  let source = written.includes('%') ? written.replace(/^%(?:YAML|TAG) .*/gm, '') : written;
  let events: Event[];
  try {
    events = parse(source);
  } catch (error) {
    if (!(error instanceof YAMLException) || error.reason !== 'deficient indentation') throw error;
    source = reindentFlow(source);
    events = parse(source);
  }
  if (events.findLastIndex((event) => event.type === EVENT_ID.DOCUMENT) > 0) {
    const marker = Math.max(source.search(/^(?:---|\.\.\.)/m), 0);
    YAMLException.throwAt(source, marker, 'documents must be separated by a line that holds only ---');
  }
  const builder = new DocumentBuilder(source, events, budget);
  return { value: builder.build(), line: new LineCounter(source).lineAt(builder.start) };
}

function parse(source: string): Event[] {
  return parseEvents(source, { maxDepth: LIMITS.depth + 1 });
}

/** The parser's own message quotes the text, which may hold a secret, so only its reason and position are kept. */
function explain({ reason, mark }: YAMLException, source: string, file: string, firstLine: number): KubelatheError {
  const location = { file, line: firstLine + (mark?.line ?? 0), column: (mark?.column ?? 0) + 1 };
  if (reason.includes('maxDepth')) {
    return new KubelatheError('limit-exceeded', `values are nested more than ${LIMITS.depth} deep`, { location });
  }
  if (reason.includes('maxNodes')) {
    const limit = LIMITS.aliasNodes.toLocaleString('en-US');
    return new KubelatheError('limit-exceeded', `aliases expand to more than ${limit} nodes`, { location });
  }
  const lines = source.split('\n');
  const hint =
    CAUSES.find(([pattern]) => pattern.test(lines[mark?.line ?? 0] ?? ''))?.[1] ??
    CAUSES.slice(2).find(([pattern]) => lines.some((line) => pattern.test(line)))?.[1];
  return new KubelatheError('invalid-yaml', `invalid YAML: ${reason}`, { location, hint });
}
