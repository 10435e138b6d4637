- id: cuspill
  name: cuspill
  description: Blocks a commit that makes a CUDA kernel spill or lose occupancy, as ptxas measures it.
  entry: integration/pre-commit/hook
  language: script
  files: &code \.(cu|cuh|h|hh|hpp|hxx|inc|inl|ipp|tcc|cc|cpp|cxx)$
  require_serial: true

- id: cuspill-estimate
  name: cuspill (estimate)
  description: Warns of likely spills without compiling. It never blocks a commit.
  entry: integration/pre-commit/hook --estimate-only
  language: script
  files: *code
  require_serial: true
  verbose: true # or the warnings of a hook that passes would not be shown
