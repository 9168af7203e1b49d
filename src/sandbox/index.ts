/** A real control plane on loopback, with a simulated node. Built on `binaries` and `runtime`; used by `cli` and `testing`. */
