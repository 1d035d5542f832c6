import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { contract } from '../../../test/support/contract.js';
import { skipsFor } from '../../../test/support/lacking.js';
import { rust } from './index.js';

const libraries = execFileSync('rustc', ['--print', 'target-libdir'], { encoding: 'utf8' }).trim();
const add = (body: string): string => `pub fn add(a: i32, b: i32) -> i32 {\n    ${body}\n}\n`;

await contract(rust, {
  files: {
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/main.rs': 'fn main() {\n    println!("{}", calc::add(3, 4));\n}\n',
    'src/lib.rs': add('a + b'),
    'tests/calc.rs': '#[test]\nfn adds() {\n    assert_eq!(calc::add(1, 2), 3);\n}\n',
  },
  source: 'src/lib.rs',
  wrong: add('a - b'),
  broken: add('a + c'),
  traced: skipsFor(existsSync(join(libraries, '../bin/llvm-cov')) ? [] : ["rustup's llvm-tools"])
    ? undefined
    : `pub fn add(a: i32, b: i32) -> i32 {
    if a < 0 {
        return 0; // missed
    }
    let _ = std::panic::catch_unwind(|| check(a));
    a + b // ran
}

fn check(a: i32) -> i32 {
    if a > 5 { // ran
        a + 1 // missed
    } else {
        refuse(); // ran
        a
    }
}

fn refuse() {
    panic!() // ran
}

pub fn unused(a: i32) -> i32 {
    a * 2 // missed
}
`,
});
