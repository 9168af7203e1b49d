/** Finds or installs outside programs: the control plane, helm, kustomize. Built on `network`; used by `sandbox` and `sources`. */
