# What ptxas gave each kernel. Written by `cuspill baseline`.
version: 1
sources:
  - source: a.cu
    kernels:
      - name: doomed
        signature: doomed(float*)
        targets:
          - arch: sm_90
            toolkit: "13.0.88"
            registers: 8
      - name: mover
        signature: mover(float*)
        targets:
          - arch: sm_90
            toolkit: "13.0.88"
            registers: 8
      - name: twin
        signature: twin(float*, int)
        launches: [{shared_bytes: 64, threads: 1024}]
        targets:
          - arch: sm_90
            toolkit: "13.0.88"
            registers: 22
            max_threads: 1024
            cap: 64
            estimated_causes: {array held: 16, loop: 16}
      - name: twin
        signature: twin(float*, long)
        targets:
          - arch: sm_90
            toolkit: "13.0.88"
            registers: 14
            max_threads: 1024
            cap: 64
            estimated_causes: {array held: 8, loop: 8}
  - source: b.cu
    kernels:
      - name: bins
        signature: bins(int*)
        targets:
          - arch: sm_90
            toolkit: "13.0.88"
            registers: 8
            stack_bytes: 64
            in_memory: [n]
      - name: caller
        signature: caller(float*, int)
        targets:
          - arch: sm_90
            toolkit: "13.0.88"
            registers: 32
            stack_bytes: 112
            spill_store_bytes: 212
            spill_load_bytes: 224
            cap: 32
            estimated_causes: {array held: 40, loop: 40}
      - name: copied
        signature: copied(Table, int*)
        targets:
          - arch: sm_90
            toolkit: "13.0.88"
            registers: 30
            stack_bytes: 128
            in_memory: [t]
complete: true
