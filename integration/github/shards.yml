# For a project too large for one runner: four jobs check a part each, and a fifth gives the verdict.
# Put the place of your copy of cuspill for OWNER/cuspill, and your own paths and flags in `check`.
name: cuspill

on: pull_request

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: build
        run: |
          git clone --depth 1 "$GITHUB_SERVER_URL/OWNER/cuspill" "$RUNNER_TEMP/cuspill"
          "$RUNNER_TEMP/cuspill/dev" run --version
      - name: check
        env:
          SHARD: ${{ matrix.shard }}
        # A file that cannot be analysed is in the result too, and fails the merge.
        run: |
          "$RUNNER_TEMP/cuspill/dev" run check . --shard "$SHARD/4" --format json -o "shard-$SHARD.json" \
            --against "$(git merge-base HEAD "origin/$GITHUB_BASE_REF")" --arch sm_80,sm_90 || true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json

  verdict:
    needs: shard
    if: ${{ !cancelled() }} # a skipped job would pass; the merge names a missing shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: build
        run: |
          git clone --depth 1 "$GITHUB_SERVER_URL/OWNER/cuspill" "$RUNNER_TEMP/cuspill"
          "$RUNNER_TEMP/cuspill/dev" run --version
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
      - name: merge
        run: |
          status=0
          "$RUNNER_TEMP/cuspill/dev" run merge shard-*.json --report markdown=summary.md || status=$?
          [ ! -f summary.md ] || cat summary.md >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
