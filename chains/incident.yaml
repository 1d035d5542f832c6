format: 1
name: incident
description: Maps a log or a stack trace to the project, reproduces the failure, explains it and mends it.
deliver: best
gate: { needsSource: true }
constraints: "{{> prompts/change/constraints.md}}"

phrases:
  inception: "{{> prompts/change/inception.md}}"
  opening: "{{> prompts/surefoot/opening.md}}"
  briefing: "{{> prompts/surefoot/briefing.md}}"

roles:
  sre:
    title: Site Reliability Engineer
    prompt: You work out from a log why a program failed. You follow the evidence past the line that raised, to the cause.

efforts:
  low:
    times: { tries: 2, change: 1, repair: 1, follow-up: 1 }
  high:
    times: { tries: 14, change: 4, repair: 4, follow-up: 3 }

phases:
  - name: finding
    steps:
      - kind: locate
      - kind: explore
        unless: [weak-model, has-tools]
        assistant: sre
        subtask: explain the failure
        prompt: "{{> prompts/change/explore.md}}"

  - name: reproducing
    steps:
      - name: failing-test
        kind: repeat
        unless: weak-model
        times: 2
        until: [reproduced, untested, untestable]
        steps:
          - kind: write
            produces: tests
            instructor: programmer
            assistant: sre
            subtask: reproduce the failure
            tools: [read, search, edit, write, run, browse, lookup, finish]
            turns: 20
            retries: 1
            prompt: "{{> prompts/change/reproduce.md}}"
          - kind: check

      - &cause
        name: root-cause
        kind: discuss
        solution: reply
        instructor: programmer
        assistant: sre
        subtask: explain the failure
        tools: [read, search, lookup]
        turns: 12
        rounds: 2
        prompt: "{{> prompts/change/root-cause.md}}"

      - name: design-approval
        kind: repeat
        when: attended
        times: 5
        until: approved
        steps:
          - kind: consult
            question: "{{root-cause}}"
          - *cause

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
            instructor: sre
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

      - name: acceptance
        kind: repeat
        when: attended
        times: 10
        until: approved
        steps:
          - kind: consult
            question: The change is ready to try. Its verdict so far is {{verdict}}
          - <<: *fix
            when: has-findings
          - kind: check
            unless: checked
          - *repair
