# Builds every package, tries each, and keeps them as the run's artifacts. It publishes nothing.
name: release

on:
  push:
    tags: [v*]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  portable:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev package dist
      - name: Try the wheel
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --no-index dist/*.whl
          PATH=$PWD/.toolchain/main/bin:$PATH "$RUNNER_TEMP/venv/bin/cuspill" doctor
      - run: cd dist && sha256sum cuspill-* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-and-tarball
          path: dist

  conda:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          micromamba create --yes --prefix "$RUNNER_TEMP/builder" --channel conda-forge rattler-build
          "$RUNNER_TEMP/builder/bin/rattler-build" build --recipe packaging/recipe.yaml \
            --channel conda-forge --output-dir "$RUNNER_TEMP/conda"
      - uses: actions/upload-artifact@v4
        with:
          name: conda
          path: ${{ runner.temp }}/conda/linux-64/*.conda

  deb:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: packaging/debian dist
      - name: Try the package
        run: |
          apt-get install -y --no-install-recommends ./dist/*.deb
          cuspill-tidy --list-checks | grep cuspill-register-spill
      - uses: actions/upload-artifact@v4
        with:
          name: deb
          path: dist/*.deb
