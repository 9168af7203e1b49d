/** Pulumi's input and output types, mapped from this package's own types. */

import type { Input } from '../output.js';

/** Pulumi has no enums here, and spells the extensions of a CRD's schema with underscores. */
type Widened<T> = T extends string ? string : T;
type Spelt<Name> = Name extends `x-kubernetes-${infer Rest}` ? `x_kubernetes_${Underscored<Rest>}` : Name;
type Underscored<Name> = Name extends `${infer First}-${infer Rest}` ? `${First}_${Underscored<Rest>}` : Name;

/** Any part may be an Output or a promise. */
export type In<T> = T extends string | number | boolean | undefined
  ? Widened<T>
  : T extends readonly (infer Item)[]
    ? Input<In<Item>>[]
    : unknown extends T
      ? unknown
      : { [Name in keyof T as Spelt<Name>]: Input<In<T[Name]>> };

/** As `In`, with nothing required. */
export type Patch<T> = T extends string | number | boolean | undefined
  ? Widened<T>
  : T extends readonly (infer Item)[]
    ? Input<Patch<Item>>[]
    : unknown extends T
      ? unknown
      : { [Name in keyof T as Spelt<Name>]?: Input<Patch<T[Name]>> };

/** Every field counts as present. */
export type Out<T> = T extends string | number | boolean
  ? Widened<T>
  : T extends readonly (infer Item)[]
    ? Out<Item>[]
    : unknown extends T
      ? // oxlint-disable-next-line typescript/no-explicit-any -- programs are written against this type
        any
      : { [Name in keyof T]-?: Out<NonNullable<T[Name]>> };

export type Args<T> = Partial<In<T>>;
