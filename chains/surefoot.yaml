format: 1
name: surefoot
description: The default. A program checks before a model does, and execution decides what is kept.
deliver: best

# On the installed libraries alone, the gate has not been seen to pay.
gate: { needsSource: true }

# What stays the same comes first and each role's own words last, so that the prefix cache serves every role.
phrases:
  inception: "{{> prompts/surefoot/inception.md}}"
  opening: "{{> prompts/surefoot/opening.md}}"
  briefing: "{{> prompts/surefoot/briefing.md}}"

efforts:
  low:
    skip: [inputs, inspection, art, manual]
    times: { tries: 3, program: 1, repair: 1 }
  high:
    times: { tries: 16, program: 6, repair: 4, inspection: 3 }

phases:
  - name: design
    steps:
      - &spec
        kind: spec
        unless: [weak-model, plain-task]
        assistant: cto
        subtask: write the spec
        retries: 1
        prompt: "{{> prompts/surefoot/spec.md}}"

      # The design then knows the project's real layout. A person may still change the stack, so for them it waits.
      - kind: scaffold
        unless: attended

      - &plan
        name: plan
        kind: discuss
        unless: [small-task, weak-model]
        instructor: ceo
        assistant: cto
        subtask: design the program
        rounds: 2
        prompt: "{{> prompts/surefoot/plan.md}}"

      - name: design-approval
        kind: repeat
        when: attended
        times: 5
        until: approved
        steps:
          - kind: consult
            question: |
              {{#plan}}The design:

              {{plan}}{{/plan}}{{^plan}}The program will be one file, {{entry}}.{{/plan}}
          - *spec
          - *plan

      # Written before the code, so that they cannot echo its mistakes and can choose among the samples.
      - &cases
        name: cases
        kind: write
        produces: tests
        when: black-box
        unless: [weak-model, hands-on]
        instructor: cto
        assistant: tester
        subtask: write tests from the requirement
        retries: 1
        prompt: "{{> prompts/surefoot/cases.md}}"

      # A weak model gets expected outputs wrong. It writes inputs, and agreement on them chooses among the samples.
      - name: inputs
        kind: write
        produces: inputs
        when: [weak-model, command, black-box]
        unless: has-examples
        begin: true
        instructor: cto
        assistant: tester
        subtask: write inputs from the requirement
        temperature: 0.7
        retries: 0
        prompt: "{{> prompts/surefoot/inputs.md}}"

  - name: coding
    steps:
      - kind: scaffold
        when: attended

      # A weak model seldom mends its own code, so it gets more fresh tries instead.
      - name: tries
        kind: sample
        when: weak-model
        times: 8
        temperatures: [0, 0.7]
        until: agreed
        steps:
          - &write
            kind: write
            plan: plan
            gate: true
            mend: true
            begin: true
            instructor: cto
            assistant: programmer
            subtask: write the program
            tools: &all [read, search, edit, write, run, install, browse, lookup, ask, finish]
            prompt: "{{> prompts/surefoot/code.md}}"
          - kind: check
          - kind: agree
            examples: true
            quorum: 3

      - name: program
        kind: sample
        unless: weak-model
        times: 3
        temperatures: [0, 0.7]
        until: [checks-pass, large-project]
        steps:
          - *write
          - kind: check
          - &repair
            name: repair
            kind: repeat
            when: has-program
            unless: checks-pass
            times: 3
            until: [checks-pass, unchanged]
            steps:
              - name: dispute
                kind: review
                of: tests
                when: tests-disagree
                instructor: programmer
                assistant: tester
                subtask: decide whether the failing tests are right
                tools: [read, edit, run, browse]
                turns: 12
                prompt: "{{> prompts/surefoot/dispute.md}}"
              - name: rescore
                kind: check
                unless: checked
              - name: fix
                kind: write
                gate: true
                mend: true
                begin: true
                clarify: true
                instructor: tester
                assistant: programmer
                subtask: mend what the checks found
                tools: *all
                prompt: "{{> prompts/surefoot/fix.md}}"
              - kind: check
                unless: checked

      - name: art
        kind: repeat
        when: [has-program, has-interface, wants-images]
        unless: weak-model
        times: 1
        steps:
          - name: images
            kind: draw
            instructor: ceo
            assistant: designer
            subtask: decide which images the interface needs
            retries: 1
            prompt: "{{> prompts/surefoot/art.md}}"
          - name: wire
            kind: write
            when: has-images
            mend: true
            instructor: designer
            assistant: programmer
            subtask: put the images into the interface
            tools: *all
            prompt: "{{> prompts/surefoot/wire.md}}"

  - name: testing
    steps:
      - name: unit-tests
        kind: write
        produces: tests
        when: has-program
        unless: [black-box, weak-model, hands-on]
        instructor: cto
        assistant: tester
        subtask: write tests of the logic
        retries: 1
        prompt: "{{> prompts/surefoot/unit-tests.md}}"
      - &user-tests
        name: user-tests
        kind: write
        produces: tests
        when: [has-program, hands-on]
        instructor: cto
        assistant: tester
        subtask: test the program as its user would
        tools: [read, search, edit, write, run, browse, lookup, finish]
        turns: 30
        retries: 1
        prompt: "{{> prompts/surefoot/prove.md}}"
      - kind: check
        unless: checked
      - <<: *repair
        times: 2

      - name: inspection
        kind: repeat
        when: has-program
        unless: [weak-model, settled]
        times: 2
        until: [approved, unchanged]
        steps:
          - kind: review
            instructor: programmer
            assistant: reviewer
            subtask: review the code against the requirement
            tools: [read, search, browse, lookup]
            turns: 12
            prompt: "{{> prompts/surefoot/review.md}}"
          - &revise
            name: revise
            kind: write
            when: has-findings
            clarify: true
            instructor: reviewer
            assistant: programmer
            subtask: mend what the review found
            tools: *all
            prompt: "{{> prompts/surefoot/revise.md}}"
          - kind: check
            unless: checked
          - <<: *repair
            times: 1
          - name: keep-best
            kind: check
            revert: true

      # Where a weak model hesitated, it goes on from its second choice, and the challenge compares the two programs.
      - name: rivals
        kind: write
        produces: rivals
        when: [weak-model, has-examples, checks-pass]
        begin: true
        instructor: cto
        assistant: programmer
        subtask: write the program
        prompt: "{{> prompts/surefoot/code.md}}"

      - &challenge
        kind: challenge
        when: [has-program, checks-pass]
        instructor: cto
        assistant: tester
        subtask: settle which of two outputs is right
        retries: 1
        prompt: "{{> prompts/surefoot/settle.md}}"
      - name: strengthening
        kind: repeat
        when: [has-gaps, checks-pass]
        times: 1
        steps:
          - *cases
          - *user-tests
          - kind: check
            unless: checked
          - *repair
          - *challenge
      - <<: *repair
        name: correction
        when: answered
        unless: checks-pass
        times: 2

      - name: acceptance
        kind: repeat
        when: attended
        times: 10
        until: approved
        steps:
          - kind: consult
            question: The program is ready to try. Its verdict so far is {{verdict}}
          - *spec
          - *revise
          - kind: check
            unless: checked
          - *repair

  - name: documenting
    steps:
      - name: manual
        kind: write
        produces: document
        file: README.md
        when: has-program
        unless: [small-task, weak-model, has-manual]
        instructor: ceo
        assistant: programmer
        subtask: write the user's manual
        prompt: "{{> prompts/surefoot/manual.md}}"
