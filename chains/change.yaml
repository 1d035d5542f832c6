format: 1
name: change
description: Changes an existing project. A test shows what is wrong first, and the project's own checks guard the rest.
deliver: best
gate: { needsSource: true }
constraints: "{{> prompts/change/constraints.md}}"

phrases:
  inception: "{{> prompts/change/inception.md}}"
  opening: "{{> prompts/surefoot/opening.md}}"
  briefing: "{{> prompts/surefoot/briefing.md}}"

efforts:
  low:
    skip: [inspection]
    times: { tries: 2, change: 1, repair: 1, follow-up: 1 }
  high:
    times: { tries: 14, change: 4, repair: 4, follow-up: 3 }

phases:
  - name: finding
    steps:
      - &spec
        kind: spec
        unless: [weak-model, plain-task]
        assistant: cto
        subtask: write the spec
        retries: 1
        prompt: "{{> prompts/surefoot/spec.md}}"
      - kind: locate
      - kind: explore
        unless: [weak-model, has-tools]
        assistant: programmer
        subtask: make the change
        prompt: "{{> prompts/change/explore.md}}"

  # A plan is written only for a person to approve.
  - name: design
    steps:
      - name: design-approval
        kind: repeat
        when: attended
        times: 5
        until: approved
        steps:
          - name: plan
            kind: discuss
            solution: reply
            instructor: cto
            assistant: programmer
            subtask: plan the change
            rounds: 1
            prompt: "{{> prompts/change/plan.md}}"
          - kind: consult
            question: |
              The plan:

              {{plan}}
          - *spec

  - name: reproducing
    steps:
      # Written before the change and run without it. A weak model's tests are near chance, so it writes none.
      - name: failing-test
        kind: repeat
        unless: [weak-model, editing-tests, refactoring]
        times: 2
        until: [reproduced, untested, untestable]
        steps:
          - kind: write
            produces: tests
            instructor: cto
            assistant: tester
            subtask: write a test that fails
            tools: [read, search, edit, write, run, browse, lookup, finish]
            turns: 20
            retries: 1
            prompt: "{{> prompts/change/reproduce.md}}"
          - kind: check

  - name: coding
    steps:
      # A weak model chooses its files in the first try. Each fresh try after that is aimed at the file whose turn it is.
      - name: tries
        kind: sample
        when: weak-model
        times: 7
        temperatures: [0, 0, 0.7]
        until: checks-pass
        steps:
          - name: aim
            kind: locate
            rotate: true
          - &write
            kind: write
            gate: true
            mend: true
            begin: true
            instructor: cto
            assistant: programmer
            subtask: make the change
            tools: &all [read, search, edit, write, run, install, browse, lookup, ask, finish]
            prompt: "{{> prompts/change/code.md}}"
          - kind: check

      - name: change
        kind: sample
        unless: weak-model
        times: 2
        temperatures: [0, 0.7]
        until: checks-pass
        steps:
          - *write
          - kind: check
          - &repair
            name: repair
            kind: repeat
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
              - &fix
                name: fix
                kind: write
                gate: true
                mend: true
                begin: true
                instructor: tester
                assistant: programmer
                subtask: mend what was found
                tools: *all
                prompt: "{{> prompts/change/fix.md}}"
              - kind: check
                unless: checked

      # The best try may be one half of a change to two files.
      - name: follow-up
        kind: repeat
        when: [weak-model, has-program]
        unless: checks-pass
        times: 2
        until: checks-pass
        steps:
          - name: aim
            kind: locate
            rotate: true
          - *fix
          - kind: check
            revert: true

  - name: reviewing
    steps:
      - name: inspection
        kind: repeat
        when: [has-program, checks-pass]
        unless: weak-model
        times: 2
        until: [approved, unchanged]
        steps:
          - kind: review
            instructor: programmer
            assistant: reviewer
            subtask: review the change against the request
            tools: [read, search, browse, lookup]
            turns: 12
            prompt: "{{> prompts/change/review.md}}"
          - <<: *fix
            when: has-findings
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
        subtask: make the change
        prompt: "{{> prompts/change/code.md}}"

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
        when: [has-gaps, has-tools]
        times: 1
        steps:
          - name: more-tests
            kind: write
            produces: tests
            instructor: cto
            assistant: tester
            subtask: test the parts that no test confirms
            tools: [read, search, edit, write, run, browse, lookup, finish]
            turns: 20
            retries: 1
            prompt: "{{> prompts/change/verify.md}}"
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
            question: The change is ready to try. Its verdict so far is {{verdict}}
          - *spec
          - <<: *fix
            when: has-findings
          - kind: check
            unless: checked
          - *repair
