/** What a Kubernetes object is: identity, kinds, field paths, references. Built on `base`; used by nearly every folder above. */
