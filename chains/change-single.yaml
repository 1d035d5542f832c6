format: 1
name: change-single
description: One agent and one reply, from the same files and the same prompt as the change chain's first try.
deliver: latest
temperature: 0
constraints: "{{> prompts/change/constraints.md}}"

phrases:
  inception: "{{> prompts/change/inception.md}}"
  opening: "{{> prompts/surefoot/opening.md}}"
  briefing: "{{> prompts/surefoot/briefing.md}}"

phases:
  - name: coding
    steps:
      - kind: locate
      - kind: write
        begin: true
        assistant: programmer
        subtask: make the change
        rounds: 1
        retries: 0
        prompt: "{{> prompts/change/code.md}}"
