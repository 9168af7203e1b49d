/** Reads and writes YAML as kubectl does, with source positions. Built on `objects`; used wherever a file is read or written. */
