/** Parsers for the strings in Kubernetes fields: names, quantities, IPs, times, releases. Built on `base`; used mostly by `check` and `cel`. */
