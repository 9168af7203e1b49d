# Copy this to .github/workflows. It checks and plans a pull request, and deploys what is merged.
#
# It needs two kubeconfigs: the repository secret KUBECONFIG_VIEW, for an account with the `view` role, and the secret
# KUBECONFIG_DEPLOY of the environment `prod`. Limit that environment to main, since a pull request runs its own code.
name: Deploy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npx kubelathe check --env prod -o github

  plan:
    # A fork's pull request gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: |
          printenv CLUSTER > "$RUNNER_TEMP/kubeconfig"
          npx kubelathe plan --env prod --read-only -o markdown --kubeconfig "$RUNNER_TEMP/kubeconfig" > plan.md
        env:
          CLUSTER: ${{ secrets.KUBECONFIG_VIEW }}
      - run: gh pr comment "$NUMBER" --body-file plan.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}

  deploy:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    environment: prod
    concurrency: prod
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: |
          printenv CLUSTER > "$RUNNER_TEMP/kubeconfig"
          npx kubelathe up --env prod --yes --atomic --kubeconfig "$RUNNER_TEMP/kubeconfig"
        env:
          CLUSTER: ${{ secrets.KUBECONFIG_DEPLOY }}
