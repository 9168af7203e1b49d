/** A user's program: `authoring/` is its API, `load/` runs it, `resolve/` turns it into plain objects. Used by `engine` and `cli`. */
