/** Helpers that know nothing of Kubernetes: errors, JSON, hashes, durations, text. The lowest layer: it imports no other folder. */
