format: 1
name: single-repair
description: One agent that writes and then mends until the checks pass, with the default chain's prompts and checks.
deliver: best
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
        prompt: "{{> prompts/surefoot/code.md}}"
      - kind: check

      # It does not give up when a fix changes nothing: the next try is told so, and is sampled warmer.
      - name: repair
        kind: repeat
        unless: checks-pass
        times: 10
        until: checks-pass
        steps:
          - name: fix
            kind: write
            begin: true
            assistant: programmer
            subtask: mend what the checks found
            prompt: "{{> prompts/surefoot/fix.md}}"
          - kind: check
            unless: checked
