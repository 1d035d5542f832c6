format: 1
name: question
description: Answers a question about an existing project, and changes nothing. surefoot chat uses it.
deliver: latest
temperature: 0
constraints: "{{> prompts/change/constraints.md}}"

phrases:
  inception: "{{> prompts/change/inception.md}}"
  opening: "{{> prompts/surefoot/opening.md}}"
  briefing: "{{> prompts/surefoot/briefing.md}}"

phases:
  - name: answering
    steps:
      - kind: locate
      - kind: explore
        unless: weak-model
        assistant: programmer
        subtask: answer the question
        prompt: "{{> prompts/change/explore.md}}"
      - name: answer
        kind: discuss
        solution: reply
        assistant: programmer
        subtask: answer the question
        rounds: 1
        prompt: "{{> prompts/change/answer.md}}"
