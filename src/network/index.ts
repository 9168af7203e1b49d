/** Opens sockets, through proxies and with the system's CAs. Built on `base`; used by `client` and `binaries`. */
