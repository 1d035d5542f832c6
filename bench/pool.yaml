format: 1
name: pool
description: Five first replies to the default chain's coding prompt, one greedy and four warm, each checked.
deliver: best

phrases:
  inception: "{{> prompts/surefoot/inception.md}}"
  opening: "{{> prompts/surefoot/opening.md}}"
  briefing: "{{> prompts/surefoot/briefing.md}}"

phases:
  - name: coding
    steps:
      - name: tries
        kind: sample
        times: 5
        temperatures: [0, 0.7]
        steps:
          - kind: write
            begin: true
            mend: true
            instructor: cto
            assistant: programmer
            subtask: write the program
            rounds: 1
            retries: 0
            prompt: "{{> prompts/surefoot/code.md}}"
          - kind: check
