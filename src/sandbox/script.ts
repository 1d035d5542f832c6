/**
 * The command that runs a function in a new Node process. A box cannot see Surefoot's files, so the function is
 * passed as text: it can use nothing from the scope around it, and loads Node's modules through `load`.
 */
export function scriptCommand<Input>(script: (load: NodeJS.Require, input: Input) => unknown, input: Input): string[] {
  // Some TypeScript loaders wrap functions in a `__name` helper.
  return [process.execPath, '-e', `const __name = (f) => f; (${script})(require, ${JSON.stringify(input)})`];
}
