name: Surefoot
description: Verifies or reviews a pull request, or turns an issue into one, and says what was proven.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: verify, review or issue.
    required: true
  number:
    description: The pull request or the issue. By default the one that started the workflow.
    default: ${{ github.event.pull_request.number || github.event.issue.number }}
  model:
    description: Such as anthropic:NAME or openai:NAME. Give its key in the step's env. Only verify can do without.
  base:
    description: For verify. All since this commit is judged, so fetch that far. By default the pull request's base.
    default: ${{ github.event.pull_request.base.sha }}
  requirement:
    description: For verify. What the code is meant to do.
  base-url:
    description: The model's server.
  publish:
    description: Post the review, or push and open the pull request.
    default: "true"
  strict:
    description: Fail what verify leaves unproven and a review that left files unread, and open no pull request for an unproven change.
    default: "true"
  fail-on:
    description: For review. One of never, confirmed, high, medium and low.
    default: confirmed
  upload-sarif:
    description: For review. Send the findings to code scanning.
    default: "false"
  test-cmd:
    description: The project's tests, instead of those that are found.
  trust:
    description: The fingerprint that "surefoot trust" prints. That version of surefoot.yaml may choose models and commands.
  max-cost:
    description: The most to spend, in US dollars.
  max-time:
    description: The longest that the run may take.
    default: 30m
  working-directory:
    description: The project's folder.
    default: .
  artifact:
    description: The name under which the report is uploaded. It must differ between the jobs of a workflow.
    default: surefoot-report
  github-token:
    description: The token for GitHub.
    default: ${{ github.token }}

outputs:
  run:
    description: The run's id.
    value: ${{ steps.report.outputs.run }}
  verdict:
    description: passed, unproven or failed. Empty if there was no run, or it was stopped.
    value: ${{ steps.report.outputs.verdict }}
  url:
    description: The pull request that the issue has, or the review that was posted.
    value: ${{ steps.report.outputs.url }}
  reports:
    description: The folder with report.html, result.json, and review.sarif or the patch.
    value: ${{ steps.setup.outputs.folder }}/reports

# No expression stands inside a script: whatever comes from an input or an event is passed as a variable.
runs:
  using: composite
  steps:
    - name: Install Surefoot and its sandbox
      id: setup
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [ "$RUNNER_OS" = Linux ] && ! command -v bwrap >/dev/null; then
          sudo apt-get update -q
          sudo apt-get install -qy bubblewrap
        fi
        # Ubuntu 24.04 needs a profile for user namespaces. A machine that outlives the job is its owner's to change.
        restricted=$(cat /proc/sys/kernel/apparmor_restrict_unprivileged_userns 2>/dev/null || true)
        if [ "$restricted" = 1 ] && [ "$RUNNER_ENVIRONMENT" = github-hosted ]; then
          echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
          sudo apparmor_parser -r /etc/apparmor.d/bwrap
        fi
        npm ci --include=dev --no-audit --no-fund
        folder=$(mktemp -d "$RUNNER_TEMP/surefoot.XXXXXX")
        mkdir "$folder/reports"
        echo "folder=$folder" >>"$GITHUB_OUTPUT"

    - name: Check the sandbox
      shell: bash
      working-directory: ${{ steps.setup.outputs.folder }}
      env:
        SUREFOOT_HOME: ${{ steps.setup.outputs.folder }}/home
        SUREFOOT_SANDBOX: auto
      run: |
        node "$GITHUB_ACTION_PATH/bin/surefoot.js" doctor --json >doctor.json || true
        jq '.checks[] | select(.name == "Sandbox")' doctor.json
        if [ "$(jq -r '.checks[] | select(.name == "Sandbox") | .status' doctor.json)" != ok ]; then
          echo "::error::The sandbox does not work on this runner, so nothing was run."
          exit 1
        fi

    - name: Run Surefoot
      id: surefoot
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SUREFOOT_HOME: ${{ steps.setup.outputs.folder }}/home
        REPORTS: ${{ steps.setup.outputs.folder }}/reports
        SUREFOOT_TRUST: ${{ inputs.trust }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        COMMAND: ${{ inputs.command }}
        NUMBER: ${{ inputs.number }}
        BASE: ${{ inputs.base }}
        REQUIREMENT: ${{ inputs.requirement }}
        MODEL: ${{ inputs.model }}
        MODEL_URL: ${{ inputs.base-url }}
        PUBLISH: ${{ inputs.publish }}
        STRICT: ${{ inputs.strict }}
        FAIL_ON: ${{ inputs.fail-on }}
        UPLOAD_SARIF: ${{ inputs.upload-sarif }}
        TEST_CMD: ${{ inputs.test-cmd }}
        MAX_COST: ${{ inputs.max-cost }}
        MAX_TIME: ${{ inputs.max-time }}
      run: |
        for name in PUBLISH STRICT UPLOAD_SARIF; do
          [[ ${!name} =~ ^(true|false)$ ]] || { echo "::error::$name must be true or false."; exit 2; }
        done
        subject="$GITHUB_REPOSITORY#$NUMBER"
        case "$COMMAND" in
          verify)
            args=(verify --out "$REPORTS/tests")
            [ -z "$BASE" ] || args+=(--base "$BASE")
            [ -n "$MODEL" ] || args+=(--no-model)
            ;;
          review)
            args=(review --pr "$subject" --fail-on "$FAIL_ON" --sarif "$REPORTS/review.sarif")
            [ "$PUBLISH" = false ] || args+=(--post)
            [ "$UPLOAD_SARIF" = false ] || args+=(--upload-sarif)
            ;;
          issue)
            args=(issue "$subject" --out "$REPORTS/change")
            [ "$PUBLISH" = false ] || args+=(--open-pr)
            ;;
          *) echo "::error::command must be verify, review or issue."; exit 2 ;;
        esac
        [ -n "$MODEL" ] || [ "$COMMAND" = verify ] || { echo "::error::$COMMAND needs a model."; exit 2; }
        args+=(--repo . --sandbox auto --json)
        [ -z "$MODEL" ] || args+=(--model "$MODEL")
        [ "$STRICT" = false ] || args+=(--strict)
        [ -z "$MODEL_URL" ] || args+=(--base-url "$MODEL_URL")
        [ -z "$TEST_CMD" ] || args+=(--test-cmd "$TEST_CMD")
        [ -z "$MAX_COST" ] || args+=(--max-cost "$MAX_COST")
        [ -z "$MAX_TIME" ] || args+=(--max-time "$MAX_TIME")
        [ "$COMMAND" != verify ] || [ -z "$REQUIREMENT" ] || args+=(-- "$REQUIREMENT")
        # The log quotes models and tests, and the runner would obey a line of theirs that begins with two colons.
        pause=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$pause"
        trap 'echo "::$pause::"' EXIT
        { node "$GITHUB_ACTION_PATH/bin/surefoot.js" "${args[@]}" >"$REPORTS/result.json"; } 2>&1

    - name: Write the report
      id: report
      if: ${{ !cancelled() && steps.surefoot.outcome != 'skipped' }}
      shell: bash
      working-directory: ${{ steps.setup.outputs.folder }}/reports
      env:
        SUREFOOT_HOME: ${{ steps.setup.outputs.folder }}/home
      run: |
        [ -s result.json ] || exit 0
        run=$(jq -r '.run // ""' result.json)
        jq -r '"run=\(.run // "")", "verdict=\(.verdict // "")", "url=\((.pullRequest // .githubReview).url // "")"' \
          result.json | tee -a "$GITHUB_OUTPUT"
        [ -n "$run" ] || exit 0
        node "$GITHUB_ACTION_PATH/bin/surefoot.js" show "$run" --html report.html
        # A job that fails must say why, in its log and on its page. Indented, the text is no Markdown.
        pause=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$pause"
        trap 'echo "::$pause::"' EXIT
        node "$GITHUB_ACTION_PATH/bin/surefoot.js" show "$run" | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"

    - name: Upload the report
      if: ${{ !cancelled() && steps.surefoot.outcome != 'skipped' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.setup.outputs.folder }}/reports
        if-no-files-found: ignore
