# Copy to .github/workflows/. Replace OWNER/surefoot@v0.1.0 with the repository and commit that you take Surefoot from.
name: Review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions:
  contents: read
  pull-requests: write
  # For upload-sarif:
  # security-events: write

concurrency:
  group: surefoot-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    # A fork's pull request gets neither the key nor a token that may write.
    if: ${{ !github.event.pull_request.draft && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      # The base is checked out, so that the settings are not the pull request's. Its code runs in the sandbox alone.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Install the project's dependencies here, so that its tests can run.
      - uses: OWNER/surefoot@v0.1.0
        with:
          command: review
          model: anthropic:claude-sonnet-5-5
          max-cost: "2"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
