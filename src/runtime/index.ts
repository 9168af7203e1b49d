/** A controller's building blocks, as in client-go: Informer, WorkQueue, Lease. Built on `client`; used by `engine` and `sandbox`. */
