# Copy into .gitlab-ci.yml, and set the CI/CD variable CUSPILL_REPOSITORY to the address of your copy
# of cuspill. docs/code-review.md has the rest.
cuspill:
  image: condaforge/miniforge3
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH # what a merge request's report is compared with
  variables:
    CUSPILL_REVISION: main
    GIT_DEPTH: "0"
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
    CCACHE_COMPILERCHECK: content # the compiler is installed anew in each job
  cache:
    key: cuspill
    paths: [.cache/ccache, .cache/cuspill]
    when: always
  script:
    # What to check: paths or -p BUILD, architectures, and after -- the compiler's flags.
    - set -- . --arch sm_80,sm_90 -- -O3
    - |
      tool=${TMPDIR:-/tmp}/cuspill
      git clone --quiet -- "${CUSPILL_REPOSITORY:?}" "$tool"
      git -C "$tool" checkout --quiet "$CUSPILL_REVISION"
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
      [ -z "$base" ] || set -- --against "$(git rev-parse --short "$base")" "$@"
      mkdir -p cuspill-reports
    # GitLab takes a finding that is missing from a report as fixed, so the report has the known
    # ones too. The verdict is about the change alone, and finds its compiles in the cache.
    - |
      status=0
      "$tool/dev" run check --show-known --fail-on never --format gitlab -o cuspill-reports/code-quality.json \
        --report html=cuspill-reports/cuspill.html "$@" || status=$?
      "$tool/dev" run check --report markdown=cuspill-reports/summary.md "$@"
      exit "$status"
  artifacts:
    when: always
    expose_as: cuspill
    paths: [cuspill-reports/]
    reports:
      codequality: cuspill-reports/code-quality.json
