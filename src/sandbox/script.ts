/**
 * The command that runs a function in a new Node process. A box cannot see Surefoot's files, so the function is
 * passed as text: it can use nothing from the scope around it, and loads Node's modules through `load`.
 * The `helpers` are passed in the same way, and become its further arguments.
 */
export function scriptCommand<Input, Helpers extends ((...args: never[]) => unknown)[]>(
  script: (load: NodeJS.Require, input: Input, ...helpers: Helpers) => unknown,
  input: Input,
  ...helpers: Helpers
): string[] {
  const args = ['require', JSON.stringify(input), ...helpers].join(', ');
  // Some TypeScript loaders wrap functions in a `__name` helper.
  return [process.execPath, '-e', `const __name = (f) => f; (${script})(${args})`];
}
