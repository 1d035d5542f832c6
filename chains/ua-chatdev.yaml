format: 1
name: ua-chatdev
description: UA-ChatDev as published (arXiv 2607.02186). Five subtasks, each with the uncertainty gate on the reply that it hands on.
deliver: latest
temperature: 0.2

# As published, the second reply stands unchecked. The paper looks things up on the web: pass --web for that.
gate: { estimator: mean-prob, keep: second, budget: 15000 }

phases:
  - name: design
    steps:
      - name: design
        kind: discuss
        gate: true
        decides: language
        instructor: ceo
        assistant: cto
        subtask: decide the product's form and its language
        prompt: |
          The customer's requirement:
          {{requirement}}

          Let us agree on the product's form, the programming language, and a framework if one is needed. If {{language}} will do, take it. Discuss nothing else.

  - name: coding
    steps:
      - name: writing
        kind: write
        gate: true
        instructor: cto
        assistant: programmer
        subtask: write the code
        prompt: |
          {{> prompts/ua-chatdev/frame.md}}

          Name the classes and functions that the program needs, and then write all of its files. It starts at {{entry}}. Implement every function.

      - name: completing
        kind: repeat
        times: 10
        until: [complete, unchanged]
        steps:
          - kind: check
            examples: false
          - name: completion
            kind: write
            gate: true
            clarify: true
            instructor: cto
            assistant: programmer
            subtask: fill in what is not implemented
            prompt: |
              {{> prompts/ua-chatdev/code.md}}

              {{placeholders}}

              Implement these parts.
              {{> prompts/chatdev/thought.md}}

  - name: testing
    steps:
      - name: reviewing
        kind: repeat
        times: 10
        until: [approved, unchanged]
        steps:
          - name: comment
            kind: review
            instructor: programmer
            assistant: reviewer
            subtask: find faults by reading the code
            prompt: |
              {{> prompts/ua-chatdev/code.md}}

              {{> prompts/chatdev/comment.md}}
          - name: review
            kind: write
            when: has-findings
            gate: true
            clarify: true
            instructor: reviewer
            assistant: programmer
            subtask: mend what the review found
            prompt: |
              {{> prompts/ua-chatdev/code.md}}

              The review:
              {{findings}}

              {{> prompts/chatdev/thought.md}}

      - name: system-test
        kind: repeat
        times: 10
        until: [checks-pass, unchanged]
        steps:
          - kind: check
            examples: false
          - name: test
            kind: write
            gate: true
            clarify: true
            instructor: tester
            assistant: programmer
            subtask: mend what the test found
            prompt: |
              {{> prompts/ua-chatdev/code.md}}

              Running it gave:
              {{failures}}

              {{> prompts/chatdev/thought.md}}
