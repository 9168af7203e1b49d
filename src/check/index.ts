/** `kubelathe/check`: the API server's validation, with no cluster. Built on `schema` and `cel`; used by `engine` and `cli`. */

import { KubelatheError } from '../base/errors.js';
import { isFields } from '../objects/object.js';
import { checkAll, type CheckOptions, type CheckResult } from './findings.js';

export type { CheckOptions, CheckResult, Finding } from './findings.js';

/** Checks plain objects, in any nesting of arrays. For a program with references, check what `render` of `kubelathe/testing` gives. */
export function check(objects: object | readonly unknown[], options: CheckOptions = {}): CheckResult {
  const candidates = [objects]
    .flat<unknown[], number>(Infinity)
    .filter(Boolean)
    .map((manifest) => {
      if (!isFields(manifest))
        throw new KubelatheError('invalid-object', `expected a Kubernetes object, but found a ${typeof manifest}`);
      return { manifest };
    });
  return checkAll(candidates, options);
}
