import type { FieldPath } from '../objects/field-path.js';

export type Severity = 'error' | 'warning';

/** Something wrong within one object. Its message quotes no value but a name, since a value may be secret. */
export interface Problem {
  severity: Severity;
  rule: string;
  path: FieldPath;
  message: string;
}

/** What all places in one object share. */
export interface Inspection {
  /** The minor number of the Kubernetes release. */
  release: number;
  kind: string;
  problems: Problem[];
  /** The values that a program leaves to be known later. */
  unknowns: FieldPath[];
}

/** Reports what is wrong with a value at its place. */
export type Check<T> = (value: T, at: Place) => void;

/** A place in an object. Its path is only spelt out once something is found there. */
export class Place {
  readonly inspection: Inspection;
  readonly parent: Place | undefined;
  readonly step: string | number;

  constructor(inspection: Inspection, parent?: Place, step: string | number = '') {
    this.inspection = inspection;
    this.parent = parent;
    this.step = step;
  }

  get path(): (string | number)[] {
    return this.parent ? [...this.parent.path, this.step] : [];
  }

  /** Whether the release is `1.<minor>` or later. */
  since(minor: number): boolean {
    return this.inspection.release >= minor;
  }

  in(step: string | number, ...more: (string | number)[]): Place {
    let place = new Place(this.inspection, this, step);
    for (const next of more) place = new Place(this.inspection, place, next);
    return place;
  }

  /** The API server would refuse this. */
  error(rule: string, message: string): void {
    this.inspection.problems.push({ severity: 'error', rule, path: this.path, message });
  }

  warn(rule: string, message: string): void {
    this.inspection.problems.push({ severity: 'warning', rule, path: this.path, message });
  }
}
