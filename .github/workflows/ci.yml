name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kubelathe/programs
          key: programs-${{ hashFiles('test/support/tools.ts', 'src/binaries/*.ts') }}
      # The corpus is other projects' work, so it is kept in a repository of its own. Without one, .ci/run warns.
      - if: vars.CORPUS_REPOSITORY != ''
        run: |
          git clone --depth 1 "$REPOSITORY" "$RUNNER_TEMP/corpus"
          echo "KUBELATHE_CORPUS=$RUNNER_TEMP/corpus" >> "$GITHUB_ENV"
        env:
          REPOSITORY: ${{ vars.CORPUS_REPOSITORY }}
      - run: .ci/run
        env:
          KUBELATHE_BROWSER: /usr/bin/google-chrome

  # The sandbox does not run here, so only the commands that need no cluster are tried.
  windows:
    runs-on: windows-latest
    timeout-minutes: 10
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: |
          node dist/cli/main.cjs render examples/guestbook > "$RUNNER_TEMP/all.yaml"
          node dist/cli/main.cjs convert "$RUNNER_TEMP/all.yaml" --out "$RUNNER_TEMP/program"
          node dist/cli/main.cjs check "$RUNNER_TEMP/program" --strict
          node dist/cli/main.cjs diff 1.33 1.34
