/** Writes TypeScript types from an API model. Built on `schema`; used by `gen`, `convert` and the build. */
