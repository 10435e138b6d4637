- id: cuspill
  name: cuspill
  description: Blocks a commit that makes a CUDA kernel spill or lose occupancy, as ptxas measures it.
  entry: integration/pre-commit/hook
  language: script
  always_run: true # A compile may read any file, and may depend on one that is deleted.
  require_serial: true

- id: cuspill-estimate
  name: cuspill (estimate)
  description: Warns of likely spills without compiling. It never blocks a commit.
  entry: integration/pre-commit/hook --estimate-only
  language: script
  always_run: true
  require_serial: true
  verbose: true # or the warnings of a hook that passes would not be shown
