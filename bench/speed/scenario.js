// A task, and replies that take the default chain through tests, code, a failed check, a fix and a review.

export const requirement = `main.py reads words from standard input and prints each distinct word with its count, one to a line.
The most frequent word comes first, and ties are in alphabetical order. Upper and lower case count as the same word.
With the argument --top N, only the first N lines are printed.

    $ echo "b a b" | python3 main.py
    b 2
    a 1
`;

const program = (word) => `main.py
\`\`\`python
import argparse
import sys
from collections import Counter


def ranked(text):
    counts = Counter(${word} for word in text.split())
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def main():
    parser = argparse.ArgumentParser(description="Count words.")
    parser.add_argument("--top", type=int, default=None)
    for word, count in ranked(sys.stdin.read())[: parser.parse_args().top]:
        print(word, count)


if __name__ == "__main__":
    main()
\`\`\`
`;

const cases = `\`\`\`
# [2] by count, and ties by the alphabet
$ echo "c c b a d d d" | python3 main.py
d 3
c 2
a 1
b 1
\`\`\`
\`\`\`
# [3] case is ignored
$ echo "A a" | python3 main.py
a 2
\`\`\`
\`\`\`
# [4] only the top
$ echo "x y y" | python3 main.py --top 1
y 2
\`\`\`
`;

/** By the name of the step that asks. */
export const replies = {
  cases,
  write: program('word'),
  dispute: 'KEEP all of them',
  fix: program('word.lower()'),
  review: '<INFO> Finished',
};
