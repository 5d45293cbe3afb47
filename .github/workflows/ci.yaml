# Everything in .ci/run that needs no corpus. The corpus is not in this repository, so its tests are skipped here.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  AWS_EC2_METADATA_DISABLED: "true"
  CDK_DISABLE_CLI_TELEMETRY: "true"
  CDK_DISABLE_VERSION_CHECK: "true"

jobs:
  test:
    name: npm run ${{ matrix.script }} on Node ${{ matrix.node }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        script: [test, "test:slow"]
        node: [20, 24]
        include:
          - { script: lint, node: 20 }
          - { script: typecheck, node: 20 }
          - { script: "test:e2e", node: 20 }
          - { script: "test:deploy", node: 20 }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # With it, the tests install kube-apiserver, moto and their other programs.
      - uses: mamba-org/setup-micromamba@v2
        if: startsWith(matrix.script, 'test:')
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - run: npm ci --no-audit --no-fund
      - run: npm run ${{ matrix.script }}
