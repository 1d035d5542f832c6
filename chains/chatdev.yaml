format: 1
name: chatdev
description: The ChatDev method as published (arXiv 2307.07924), without art. A baseline, so its shape is fixed.
deliver: latest
temperature: 0.2

phases:
  - name: design
    steps:
      - name: modality
        kind: discuss
        instructor: ceo
        assistant: cpo
        subtask: decide what form the product takes
        prompt: |
          The customer's requirement:
          {{requirement}}

          Let us agree on the product's form, such as a command-line tool, a desktop application or a website. Discuss nothing else. Name one form.

      - name: technology
        kind: discuss
        decides: language
        instructor: ceo
        assistant: cto
        subtask: choose the language and any framework
        prompt: |
          The customer's requirement:
          {{requirement}}

          The product's form: {{modality}}

          Let us agree on the programming language, and on a framework if one is needed. If {{language}} will do, take it. Discuss nothing else.

  - name: coding
    steps:
      - name: writing
        kind: write
        instructor: cto
        assistant: programmer
        subtask: write the code
        prompt: |
          {{> prompts/chatdev/frame.md}}
          The choice of technology: {{technology}}

          Name the classes and functions that the program needs, and then write all of its files. It starts at {{entry}}. Implement every function.

      - name: completion
        kind: repeat
        times: 10
        until: [complete, unchanged]
        steps:
          - kind: check
            examples: false
          - kind: write
            clarify: true
            instructor: cto
            assistant: programmer
            subtask: fill in what is not implemented
            prompt: |
              {{> prompts/chatdev/frame.md}}

              The code:

              {{code}}

              {{placeholders}}

              Implement these parts.
              {{> prompts/chatdev/thought.md}}

  - name: testing
    steps:
      - name: review
        kind: repeat
        times: 3
        until: [approved, unchanged]
        steps:
          - name: comment
            kind: review
            instructor: programmer
            assistant: reviewer
            subtask: find faults by reading the code
            prompt: |
              {{> prompts/chatdev/frame.md}}

              The code:

              {{code}}

              {{> prompts/chatdev/comment.md}}
          - name: modification
            kind: write
            when: has-findings
            clarify: true
            instructor: reviewer
            assistant: programmer
            subtask: mend what the review found
            prompt: |
              {{> prompts/chatdev/frame.md}}

              The code:

              {{code}}

              The review:
              {{findings}}

              {{> prompts/chatdev/thought.md}}

      # The papers' Tester also writes tests; the released system does not. To turn that on, copy this chain and
      # take the next step out of its comment.
      # - { kind: write, produces: tests, instructor: cto, assistant: tester, prompt: "{{> prompts/surefoot/unit-tests.md}}" }

      - name: system-test
        kind: repeat
        times: 3
        until: [checks-pass, unchanged]
        steps:
          - kind: check
            examples: false
          - name: diagnosis
            kind: discuss
            solution: reply
            instructor: programmer
            assistant: tester
            subtask: find the cause of the errors
            prompt: |
              {{> prompts/chatdev/frame.md}}

              The code:

              {{code}}

              Running it gave:
              {{failures}}

              Say briefly where the fault lies and what causes it.
          - name: modification
            kind: write
            clarify: true
            instructor: tester
            assistant: programmer
            subtask: mend what the test found
            prompt: |
              {{> prompts/chatdev/frame.md}}

              The code:

              {{code}}

              Running it gave:
              {{failures}}

              The diagnosis:
              {{diagnosis}}

              {{> prompts/chatdev/thought.md}}

  - name: documenting
    steps:
      - name: environment
        kind: write
        produces: dependencies
        instructor: cto
        assistant: programmer
        subtask: list the dependencies
        retries: 1
        prompt: |
          {{> prompts/chatdev/frame.md}}

          The code:

          {{code}}

          Write {{files}}, with the third-party packages that this code needs. Give the path alone on a line, then the content in a fenced block.

      - name: manual
        kind: write
        produces: document
        file: manual.md
        instructor: ceo
        assistant: programmer
        subtask: write the user's manual
        retries: 1
        prompt: |
          {{> prompts/chatdev/frame.md}}

          The code:

          {{code}}

          Write {{files}} in Markdown: what the software does, how to install it and how to use it. Give the path alone on a line, then the text in a block fenced with four backticks.
