name: cuspill
description: Find register spills and lost occupancy in CUDA kernels, without a GPU

inputs:
  paths:
    description: Files, headers or folders to check, one a line. By default the build, else every .cu file
    default: ""
  build-dir:
    description: A configured build folder with compile_commands.json
    default: ""
  arch:
    description: Architectures, such as sm_90,sm_120. By default those of .cuspill.yaml or the build
    default: ""
  flags:
    description: Compiler flags, parted by white space. Nothing in them is quoted or expanded
    default: ""
  against:
    description: Compare with the commit where HEAD left this revision. By default a pull request's base branch
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) }}
  baseline:
    description: Compare with this baseline file instead
    default: ""
  binaries:
    description: A compiled file, or a folder of them, to check instead of sources. Nothing is compiled
    default: ""
  old-binaries:
    description: What to compare those with - an earlier build's file or folder, a baseline or a JSON result
    default: ""
  fail-on:
    description: The least measured level that fails the step - error, warning or never
    default: error
  upload-sarif:
    description: Upload to code scanning, which needs the permissions actions read and security-events write
    default: "true"
  category:
    description: Tells this analysis from the workflow's others, in code scanning and the artifact's name
    default: cuspill
  executable:
    description: A cuspill to run. Without this or a package, the action builds its own, with a conda client on PATH
    default: ""
  package:
    description: A tarball of cuspill to run - a file, or URL#sha256=HASH. The job must install a CUDA toolkit
    default: ""

outputs:
  status:
    description: cuspill's exit status - 0, 1, or 2 if something could not be analysed
    value: ${{ steps.check.outputs.status }}
  reports:
    description: The folder with summary.md, cuspill.sarif, cuspill.json and cuspill.html
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Restore the caches of cuspill and ccache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cuspill-cache
        key: cuspill-${{ inputs.category }}-${{ github.sha }}
        restore-keys: cuspill-${{ inputs.category }}-

    - name: Build cuspill
      if: inputs.executable == '' && inputs.package == ''
      shell: bash
      env:
        XDG_CACHE_HOME: ${{ runner.temp }}/cuspill-cache
        CCACHE_COMPILERCHECK: content # the compiler is installed anew in each job
      run: '"$GITHUB_ACTION_PATH/dev" run --version'

    - name: Check the kernels
      id: check
      shell: bash
      env:
        XDG_CACHE_HOME: ${{ runner.temp }}/cuspill-cache
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BUILD_DIR: ${{ inputs.build-dir }}
        INPUT_ARCH: ${{ inputs.arch }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BINARIES: ${{ inputs.binaries }}
        INPUT_OLD_BINARIES: ${{ inputs.old-binaries }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_EXECUTABLE: ${{ inputs.executable }}
        INPUT_PACKAGE: ${{ inputs.package }}
      run: '"$GITHUB_ACTION_PATH/integration/github/check.sh"'

    - name: Save the caches
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/cuspill-cache
        key: cuspill-${{ inputs.category }}-${{ github.sha }}

    - name: Keep the reports
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.category }}
        path: ${{ steps.check.outputs.reports }}
        overwrite: true

    # Code scanning would close, as fixed, the alerts of a file that was not analysed.
    - name: Upload to code scanning
      if: inputs.upload-sarif == 'true' && steps.check.outputs.complete == 'true'
      id: upload
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.reports }}/cuspill.sarif
        category: ${{ inputs.category }}

    - name: Say that the upload failed
      if: steps.upload.outcome == 'failure'
      shell: bash
      run: >-
        echo "::warning::cuspill could not upload to code scanning, which this repository may not
        have. The findings are in the job's summary. Set upload-sarif to false to skip the upload."

    - name: Give the verdict
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
