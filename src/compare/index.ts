/** Finds the changes between two APIs or two packages, and what they break. Built on `schema`; used by `diff`. */
