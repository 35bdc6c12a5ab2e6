name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ci/${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script: [test, lint, sanitize]
    env:
      CCACHE_DIR: ${{ github.workspace }}/build-ccache
      CCACHE_MAXSIZE: 500M
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        if: matrix.script != 'lint'
        with:
          path: build-ccache
          key: ccache-${{ matrix.script }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.script }}-
      - name: Install ccache, and allow the lab its namespaces
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y ccache
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: ci/${{ matrix.script }}
