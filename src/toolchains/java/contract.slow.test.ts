import { contract } from '../../../test/support/contract.js';
import { java } from './index.js';
import { newPom } from './project.js';

const add = (body: string): string =>
  `package app;\n\nclass Calc {\n  static int add(int a, int b) {\n    return ${body};\n  }\n}\n`;

await contract(java, {
  files: {
    'pom.xml': newPom('app.Main', '11', 'src/main/java'),
    'src/main/java/app/Main.java':
      'package app;\n\npublic class Main {\n  public static void main(String[] args) {\n    System.out.println(Calc.add(3, 4));\n  }\n}\n',
    'src/main/java/app/Calc.java': add('a + b'),
    'src/test/java/app/CalcTest.java':
      'package app;\n\nclass CalcTest {\n  @org.junit.jupiter.api.Test\n  void adds() {\n    org.junit.jupiter.api.Assertions.assertEquals(3, Calc.add(1, 2));\n  }\n}\n',
  },
  packages: ['org.junit.jupiter:junit-jupiter'],
  source: 'src/main/java/app/Calc.java',
  wrong: add('a - b'),
  broken: add('a + c'),
  traced: `package app;

class Calc {
  static int add(int a, int b) {
    if (a < 0) {
      return 0; // missed
    }
    try {
      refuse(); // ran
    } catch (IllegalStateException refused) {
      return a + b; // ran
    }
    return -1; // missed
  }

  static void refuse() {
    throw new IllegalStateException(); // ran
  }
}
`,
});
