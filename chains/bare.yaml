format: 1
name: bare
description: The requirement and a request for the file, nothing more. It shows what the prompt alone is worth.
deliver: latest
temperature: 0

phrases:
  inception: ""
  opening: "{{instruction}}"

phases:
  - name: coding
    steps:
      - kind: write
        assistant: programmer
        rounds: 1
        retries: 0
        prompt: "{{> prompts/bare/code.md}}"
