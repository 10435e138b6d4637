# Copy to .github/workflows/cuspill.yml, and put the place of your copy of cuspill for
# OWNER/cuspill@REVISION. docs/code-review.md describes the inputs.
name: cuspill

on:
  pull_request:
  push:
    branches: [main, master] # code scanning compares a pull request with these runs

permissions:
  actions: read # the upload to code scanning needs it in a private repository
  contents: read
  security-events: write

jobs:
  kernels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # to find where the branch left its base
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - uses: OWNER/cuspill@REVISION
        with:
          paths: .
          arch: sm_80,sm_90
          flags: -O3
