/** A Vitest reporter that ends the output on one plain line. A file that did not load counts as a failure. */
export default class Tally {
  onTestRunEnd(files, errors) {
    const count = (state) => files.flatMap((file) => [...file.children.allTests(state)]).length;
    const broken = files.filter((file) => !file.ok() && [...file.children.allTests('failed')].length === 0);
    const line = `${count('passed')} passed, ${count('failed') + broken.length + errors.length} failed`;
    process.once('exit', () => console.log(line));
  }
}
