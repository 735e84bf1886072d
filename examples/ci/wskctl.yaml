# Copy this to .github/workflows, and give the repository the variable
# WHISK_APIHOST and the secret WHISK_AUTH. It posts the plan on each pull
# request, and deploys what is merged.
name: wskctl

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  PROJECT: overlays/prod
  WSKCTL_VERSION: latest # pin this to a release
  WHISK_APIHOST: ${{ vars.WHISK_APIHOST }}

jobs:
  plan:
    # A fork gets no secrets. Never use pull_request_target to give it some.
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    concurrency:
      group: wskctl-plan-${{ github.event.number }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: stable, cache: false}
      - run: go install "github.com/wskctl/wskctl/cmd/wskctl@$WSKCTL_VERSION"
      - id: plan
        run: wskctl plan "$PROJECT" --prune -o markdown > "$RUNNER_TEMP/plan.md"
        env:
          WHISK_AUTH: ${{ secrets.WHISK_AUTH }}
          # One variable for each secretRef, such as:
          # PAYMENTS_TOKEN: ${{ secrets.PAYMENTS_TOKEN }}
      - name: Post the plan, or its errors
        if: ${{ !cancelled() && steps.plan.outcome != 'skipped' }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/plan.md"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.number }}

  deploy:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    concurrency: wskctl-deploy # one at a time
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: stable, cache: false}
      - run: go install "github.com/wskctl/wskctl/cmd/wskctl@$WSKCTL_VERSION"
      - run: wskctl deploy "$PROJECT" --prune
        env:
          WHISK_AUTH: ${{ secrets.WHISK_AUTH }}
