# Copy to .github/workflows/. Replace OWNER/surefoot@v0.1.0 with the repository and commit that you take Surefoot from.
# In the repository's settings, allow GitHub Actions to create pull requests.
name: Issue to pull request

# Anyone can open an issue, but only the project's own people can label one.
on:
  issues:
    types: [labeled]

permissions:
  contents: write
  issues: write
  pull-requests: write

jobs:
  change:
    if: ${{ github.event.label.name == 'surefoot' }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    concurrency: surefoot-issue-${{ github.event.issue.number }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Install the project's dependencies here, so that its tests can run. Git must ignore what that leaves behind.
      - uses: OWNER/surefoot@v0.1.0
        with:
          command: issue
          model: anthropic:claude-sonnet-5-5
          max-cost: "5"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
