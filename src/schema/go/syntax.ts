/** Reads the declarations of a Go file. Function bodies are kept only as text. */

import { parser } from '@lezer/go';
import type { SourceLocation } from '../../base/errors.js';
import { LineCounter } from '../../base/location.js';
import { type Comments, commentsAbove } from './comments.js';

type Node = ReturnType<typeof parser.parse>['topNode'];

export type TypeExpression =
  | { form: 'name'; qualifier: string | undefined; name: string }
  | { form: 'pointer' | 'slice' | 'array' | 'map'; element: TypeExpression }
  | { form: 'struct'; fields: FieldDeclaration[] }
  /** A function, a channel, an interface with methods or a generic type. */
  | { form: 'other'; text: string };

export interface FieldDeclaration {
  /** Absent for an embedded type. */
  name: string | undefined;
  type: TypeExpression;
  /** The contents of its `json` tag, if it has one. */
  tag: string | undefined;
  comments: Comments;
  location: SourceLocation;
}

export interface TypeDeclaration {
  name: string;
  /** Whether it is declared with `=`, as another name for its type. */
  alias: boolean;
  type: TypeExpression;
  comments: Comments;
  location: SourceLocation;
  /** The file's imports, by the alias that it gives them. Those with none are under the empty string. */
  imports: ReadonlyMap<string, string[]>;
}

export interface ConstantDeclaration {
  name: string;
  /** The name of the constant's type, if that type is in the same package. */
  type: string | undefined;
  /** The pieces that are joined to make the value, or `undefined` if the value is not a string or an integer. */
  parts: ({ literal: string | number } | { qualifier: string | undefined; name: string })[] | undefined;
  imports: ReadonlyMap<string, string[]>;
}

export interface GoFile {
  text: string;
  packageName: string;
  types: TypeDeclaration[];
  constants: ConstantDeclaration[];
  /** The body of each method, by `Receiver.Method`. */
  methods: Map<string, string>;
}

export function parseGoFile(text: string, file: string): GoFile {
  return new FileReader(text, file).read();
}

class FileReader {
  readonly #text: string;
  readonly #file: string;
  readonly #lines: LineCounter;
  readonly #imports = new Map<string, string[]>();

  constructor(text: string, file: string) {
    this.#text = text;
    this.#file = file;
    this.#lines = new LineCounter(text);
  }

  read(): GoFile {
    const root = parser.parse(this.#text).topNode;
    for (const spec of specsOf(root, 'Import')) {
      const alias = this.#source(spec.getChild('DefName') ?? spec.getChild('.'));
      this.#imports.set(alias, [...(this.#imports.get(alias) ?? []), unquote(this.#source(spec.getChild('String')))]);
    }
    const methods = root.getChildren('MethodDecl').map((method): [string, string] => {
      const receiver = /(\w+)\s*\)$/.exec(this.#source(method.getChild('Parameters')))?.[1];
      return [`${receiver}.${this.#source(method.getChild('FieldName'))}`, this.#source(method.getChild('Block'))];
    });
    return {
      text: this.#text,
      packageName: this.#source(root.getChild('PackageClause')?.getChild('DefName')),
      types: specsOf(root, 'Type').map((spec) => this.#typeDeclaration(spec)),
      constants: specsOf(root, 'Const').flatMap((spec) => this.#constants(spec)),
      methods: new Map(methods),
    };
  }

  #typeDeclaration(spec: Node): TypeDeclaration {
    const location = this.#locate(spec);
    const generic = spec.getChild('TypeParams') !== null;
    return {
      name: this.#source(spec.getChild('DefName')),
      alias: spec.getChild('=') !== null,
      type: generic ? { form: 'other', text: 'a generic type' } : this.#type(spec.getChild('Type')),
      comments: commentsAbove(this.#text, spec.from, { detached: true }),
      location,
      imports: this.#imports,
    };
  }

  #type(node: Node | null | undefined): TypeExpression {
    const element = (): TypeExpression => this.#type(node?.getChildren('Type').at(-1));
    switch (node?.name) {
      case 'TypeName':
      case 'QualifiedType':
        return { form: 'name', ...this.#qualifiedName(node) };
      case 'PointerType':
        return { form: 'pointer', element: element() };
      case 'SliceType':
        return { form: 'slice', element: element() };
      case 'ArrayType':
        return { form: 'array', element: element() };
      case 'MapType':
        return { form: 'map', element: element() };
      case 'ParenthesizedType':
        return element();
      case 'StructType': {
        const body = node.getChild('StructBody');
        const declarations = body?.getChildren('FieldDecl') ?? [];
        // The parser skips what it cannot read, and a field must not go missing in silence.
        if (!body || [body, ...declarations].some(hasSyntaxError))
          return { form: 'other', text: 'a struct with a syntax error' };
        return { form: 'struct', fields: declarations.flatMap((field) => this.#fields(field)) };
      }
      default: {
        const text = this.#source(node).replace(/\s+/g, ' ');
        return /^interface ?\{ ?\}$/.test(text)
          ? { form: 'name', qualifier: undefined, name: 'any' }
          : { form: 'other', text: text.startsWith('interface') ? 'an interface with methods' : text.slice(0, 40) };
      }
    }
  }

  #fields(node: Node): FieldDeclaration[] {
    const location = this.#locate(node);
    const written = this.#type(node.getChild('Type'));
    const type: TypeExpression = node.getChild('*') ? { form: 'pointer', element: written } : written;
    const tags = node.getChild('String');
    const tag = tags ? /(?:^|\s)json:"([^"]*)"/.exec(unquote(this.#source(tags)))?.[1] : undefined;
    const comments = commentsAbove(this.#text, node.from, { detached: false });
    const names = node.getChildren('FieldName').map((name) => this.#source(name));
    return (names.length > 0 ? names : [undefined]).map((name) => ({ name, type, tag, comments, location }));
  }

  #constants(spec: Node): ConstantDeclaration[] {
    const declared = spec.getChild('Type');
    const values = spec.getChildren('Expr');
    return spec.getChildren('DefName').map((name, index) => {
      // `x = Kind("a")` gives a constant a type, just as `x Kind = "a"` does.
      const conversion = values[index]?.name === 'CallExpr' ? values[index] : undefined;
      const type = declared ?? conversion?.firstChild;
      const value = conversion ? conversion.getChild('Arguments')?.getChild('Expr') : values[index];
      return {
        name: this.#source(name),
        type: type ? this.#source(type) : undefined,
        parts: this.#parts(value),
        imports: this.#imports,
      };
    });
  }

  #parts(node: Node | null | undefined): ConstantDeclaration['parts'] {
    const source = this.#source(node);
    if (node?.name === 'String') return [{ literal: unquote(source) }];
    if (/^-?(?:0|[1-9]\d*)$/.test(source)) return [{ literal: Number(source) }];
    if (node?.name === 'VariableName' || node?.name === 'SelectorExpr') return [this.#qualifiedName(node)];
    if (node?.name === 'CallExpr') return this.#parts(node.getChild('Arguments')?.getChild('Expr'));
    if (node?.name !== 'BinaryExp' || this.#source(node.getChild('ArithOp')) !== '+') return undefined;
    const [left, right] = node.getChildren('Expr').map((side) => this.#parts(side));
    return left && right && [...left, ...right];
  }

  #qualifiedName(node: Node): { qualifier: string | undefined; name: string } {
    const [name = '', qualifier] = this.#source(node).split('.').toReversed();
    return { qualifier, name };
  }

  #locate(node: Node): SourceLocation {
    return { file: this.#file, line: this.#lines.lineAt(node.from) };
  }

  #source(node: Node | null | undefined): string {
    return node ? this.#text.slice(node.from, node.to) : '';
  }
}

/** A declaration holds one spec, or several in brackets. */
function specsOf(root: Node, kind: 'Import' | 'Type' | 'Const'): Node[] {
  return root
    .getChildren(`${kind}Decl`)
    .flatMap((declaration) => (declaration.getChild('SpecList') ?? declaration).getChildren(`${kind}Spec`));
}

function hasSyntaxError(node: Node): boolean {
  for (let child = node.firstChild; child; child = child.nextSibling) if (child.type.isError) return true;
  return false;
}

const ESCAPES: Record<string, string> = { a: '\u0007', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function unquote(literal: string): string {
  const body = literal.slice(1, -1);
  if (literal.startsWith('`')) return body;
  return body.replace(/\\(x\w{2}|u\w{4}|U\w{8}|[0-7]{3}|.)/g, (_, escape: string) => {
    if (escape.length === 1) return ESCAPES[escape] ?? escape;
    return String.fromCodePoint(/^\d/.test(escape) ? Number.parseInt(escape, 8) : Number.parseInt(escape.slice(1), 16));
  });
}
