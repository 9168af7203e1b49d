/** The last words of `npm start`. */
console.log(`
The guestbook is up in the sandbox: a real control plane, in which no container runs. Things to try next:

  npx kubelathe status examples/guestbook --sandbox    see its health
  npx kubelathe plan examples/guestbook --sandbox      after changing a number in examples/guestbook/index.ts
  npx kubelathe render examples/guestbook              see it as YAML
  npx kubelathe down examples/guestbook --sandbox      delete it
  npx kubelathe sandbox down                           stop the sandbox
`);
