import { contract } from '../../../test/support/contract.js';
import { rust } from './index.js';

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
});
