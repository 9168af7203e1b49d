/**
 * The `kubelathe` command, and the top layer: only it prints, asks or exits. `main.ts` starts it, `grammar/` declares
 * the commands and flags, and `commands/` calls the verbs of the layers below.
 */
