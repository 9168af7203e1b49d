/** One model of an API's types, read from the catalog, CRDs, OpenAPI or Go. Used by `codegen`, `check` and `compare`. */
