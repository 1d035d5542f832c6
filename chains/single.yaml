format: 1
name: single
description: One agent and one reply, from the same coding prompt as the default chain.
deliver: latest
temperature: 0

phrases:
  inception: "{{> prompts/surefoot/inception.md}}"
  opening: "{{> prompts/surefoot/opening.md}}"

phases:
  - name: coding
    steps:
      - kind: write
        begin: true
        assistant: programmer
        subtask: write the program
        rounds: 1
        retries: 0
        prompt: "{{> prompts/surefoot/code.md}}"
