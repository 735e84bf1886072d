# A pull request gets a comment with its plan for production, and a preview.
# Closing it removes the preview, and merging it applies the reviewed plan.
#
# Copy this to .github/workflows, and wskctl.config.yaml to the repository's root.
# Give the repository the variables WSKCTL_VERSION (a release, without its v) and
# WHISK_APIHOST, and the secrets PROD_WHISK_AUTH and PREVIEW_WHISK_AUTH.
name: wskctl

on:
  pull_request:
    branches: [main]
    types: [opened, reopened, synchronize, closed]
  workflow_dispatch:

permissions:
  contents: read

env:
  WSKCTL_VERSION: ${{ vars.WSKCTL_VERSION }}
  # A key is sent only to the server that is named beside it, whatever a branch puts in wskctl.config.yaml.
  WHISK_APIHOST: ${{ vars.WHISK_APIHOST }}
  NUMBER: ${{ github.event.number }}

jobs:
  plan:
    # A fork gets no secrets. Never use pull_request_target to give it some.
    if: github.event.action != 'closed' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    concurrency:
      group: wskctl-plan-${{ github.event.number }}
      cancel-in-progress: true
    steps:
      - &checkout
        uses: actions/checkout@v5
        with: {persist-credentials: false}
      - &install
        name: Install wskctl
        run: |
          mkdir "$RUNNER_TEMP/bin"
          cd "$RUNNER_TEMP/bin"
          archive="wskctl_${WSKCTL_VERSION}_linux_amd64.tar.gz"
          gh release download "v$WSKCTL_VERSION" --repo wskctl/wskctl --pattern "$archive" --pattern checksums.txt
          sha256sum --check --ignore-missing checksums.txt
          tar -xzf "$archive" wskctl
          echo "$PWD" >> "$GITHUB_PATH"
        env:
          GH_TOKEN: ${{ github.token }}
      - id: plan
        run: wskctl plan -e prod --out "$RUNNER_TEMP/prod.plan" -o markdown > "$RUNNER_TEMP/plan.md"
        env: &prod
          WHISK_AUTH: ${{ secrets.PROD_WHISK_AUTH }}
          # One variable for each secretRef.
          PAYMENTS_TOKEN: ${{ secrets.PROD_PAYMENTS_TOKEN }}
      - name: Post the plan, or its errors
        if: ${{ !cancelled() && steps.plan.outcome != 'skipped' }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/plan.md"
        env:
          GH_TOKEN: ${{ github.token }}
      # The file has the functions' code, and no secret's value.
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: ${{ runner.temp }}/prod.plan
          if-no-files-found: error
          overwrite: true

  preview:
    if: github.event.action != 'closed' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    concurrency: wskctl-preview-${{ github.event.number }}
    steps:
      - *checkout
      - *install
      - run: wskctl deploy -e preview --prefix "pr$NUMBER-" --no-feeds
        env: &preview
          WHISK_AUTH: ${{ secrets.PREVIEW_WHISK_AUTH }}
          PAYMENTS_TOKEN: ${{ secrets.PREVIEW_PAYMENTS_TOKEN }}

  remove-preview:
    if: github.event.action == 'closed' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    # It waits for a deploy of the preview that is under way.
    concurrency: wskctl-preview-${{ github.event.number }}
    steps:
      - *checkout
      - *install
      - run: wskctl undeploy -e preview --prefix "pr$NUMBER-"
        env: *preview

  # The two jobs below need no concurrency group, as the project's history is also its lock.
  apply:
    if: github.event.pull_request.merged && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
    steps:
      # The plan has the code. The checkout is for wskctl.config.yaml, and for its verify command.
      - *checkout
      - *install
      - name: Fetch the plan that was reviewed
        run: |
          run=$(gh run list --workflow "$GITHUB_WORKFLOW" --commit "$REVIEWED" --event pull_request --status success \
            --limit 1 --json databaseId --jq '.[].databaseId')
          gh run download "${run:?the last commit of the pull request has no run that passed}" --name plan --dir "$RUNNER_TEMP"
        env:
          GH_TOKEN: ${{ github.token }}
          REVIEWED: ${{ github.event.pull_request.head.sha }}
      - run: wskctl deploy -e prod --plan "$RUNNER_TEMP/prod.plan" --yes --message "Pull request $NUMBER"
        env: *prod

  # Start this one by hand if a plan is refused as out of date, or after merging from a fork.
  deploy:
    if: github.event_name == 'workflow_dispatch' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    steps:
      - *checkout
      - *install
      - run: wskctl deploy -e prod --yes
        env: *prod
