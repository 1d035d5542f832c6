format: 1
name: sop
description: A re-implementation of MetaGPT's line of documents. Each role reads the documents before its own, and nobody talks back.
deliver: best
temperature: 0

roles:
  product-manager:
    title: Product Manager
    prompt: You turn a customer's words into requirements that can be checked. You add no feature of your own.
  architect:
    title: Architect
    prompt: You choose the simplest structure that meets the requirements, and you define its interfaces exactly.
  project-manager:
    title: Project Manager
    prompt: You split a design into files, in the order in which they can be written.
  programmer:
    title: Engineer
    prompt: You write complete, working code that follows the design and does exactly what the requirement says.
  tester:
    title: QA Engineer
    prompt: You find out whether a program does what the requirement says. You trust the requirement, not the code.

phrases:
  inception: "{{> prompts/surefoot/inception.md}}"
  opening: "{{> prompts/surefoot/opening.md}}"
  decide: Reply with the document alone.

phases:
  - name: documents
    steps:
      - name: prd
        kind: discuss
        solution: reply
        assistant: product-manager
        subtask: write the product requirements
        prompt: "{{> prompts/sop/requirements.md}}"
      - name: design
        kind: discuss
        solution: reply
        assistant: architect
        subtask: write the system design
        prompt: "{{> prompts/sop/design.md}}"
      - name: plan
        kind: discuss
        solution: reply
        assistant: project-manager
        subtask: write the task list
        prompt: "{{> prompts/sop/tasks.md}}"

  - name: coding
    steps:
      - kind: write
        plan: plan
        begin: true
        assistant: programmer
        subtask: write the files of the task list
        prompt: "{{> prompts/sop/code.md}}"

  - name: testing
    steps:
      - name: cases
        kind: write
        produces: tests
        when: [has-program, black-box]
        assistant: tester
        subtask: write tests from the requirement
        retries: 1
        prompt: "{{> prompts/surefoot/cases.md}}"
      - name: unit-tests
        kind: write
        produces: tests
        when: has-program
        unless: black-box
        assistant: tester
        subtask: write tests of the logic
        retries: 1
        prompt: "{{> prompts/surefoot/unit-tests.md}}"
      - kind: check
      - name: debugging
        kind: repeat
        unless: checks-pass
        times: 3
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
