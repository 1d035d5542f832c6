const metavariable =
  /^(?:(?:FILE|FILENAME|PATH|DIR|DIRECTORY|FOLDER|NAME|ARGS?|INPUT|OUTPUT|TEXT|STRING|WORD|NUM|NUMBER|VALUE|KEY|ID|URL|PORT|DATE|COUNT|AMOUNT|COMMAND|OPTIONS?|PATTERN|SRC|DEST)\d?|[A-Z]+(?:_[A-Z]+)*_(?:FILE|PATH|DIR|NAME|ID)|YYYY-MM(?:-DD)?|HH:MM|arg\d|num\d|filename)$/;

/** The command shows a form, such as `main.py FILE` or `main.py <name> [options]`, and is not one to run. */
export function isTemplateCommand(command: string, args: string[]): boolean {
  const unquoted = command.replace(/'[^']*'|"[^"]*"/g, "''");
  return (
    /<[A-Za-z][\w -]{0,40}(?<! )>|\[-{0,2}[A-Za-z][^\]]{0,40}\]|\{[A-Za-z_]+\}|\.\.\.|…/.test(unquoted) ||
    args.some((word) => metavariable.test(word) || /^<[a-z_ -]+>$/i.test(word)) ||
    (args.length > 0 && args.every((word) => /^[NXY]$/.test(word)))
  );
}

const elision = /^\s*[[(]?(?:\.\.\.|…)[\])]?\s*$|[ ,](?:\.\.\.|…)(?:$|[ ,\]}])|[[{]\.\.\.[\]}]|^\.\.\. |\betc\.$/;
const description =
  /^\s*(?:[([#] ?(?:prints?|shows?|outputs?|displays?|no output|nothing|opens?|exits?|and so on|some|the|an?|\d+ more)\b|(?:should|prints|outputs) )|\s(?:<-+|←|# ) ?[a-z]+ [a-z]/i;

/** The output is shortened, annotated or described. `input` is everything that the program was given. */
export function isTemplateOutput(lines: string[], input: string): boolean {
  const text = lines.join('\n');
  const slots = text.includes('</') ? [] : (text.match(/<[A-Za-z][\w -]{0,40}>|\{[a-z_]+\}|YYYY-MM|HH:MM/g) ?? []);
  return (
    slots.some((slot) => !input.includes(slot)) ||
    lines.some((line) => (elision.test(line) || description.test(line)) && !input.includes(line.trim()))
  );
}
