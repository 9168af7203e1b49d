/** Turns manifests into TypeScript, and moves them off removed APIs (`migrate/`). Built on `codegen`; used by `cli`. */
