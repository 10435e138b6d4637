# What ptxas gave each kernel. Written by `cuspill baseline`.
version: 2
sources:
  - source: "src/a: b #é.cu"
    flags: [--use_fast_math, "-DA=1,2"]
    build_flags: []
    kernels:
      - name: k<h()::'lambda'(int)>
        signature: "void k<h()::'lambda'(int)>(*&)"
        file: inc/k.cuh
        launches: [{shared_bytes: unknown, threads: 128}, {threads: 256}, {shared_bytes: 1024, threads: 512}]
        targets:
          - arch: sm_90
            toolkit: "12.8.93"
            registers: 8
            unattributed: true
          - arch: sm_120f
            ptx: compute_80
            jit: true
            toolkit: "13.0.88"
            stage: before-link
            registers: 64
            stack_bytes: 288
            spill_store_bytes: 504
            spill_load_bytes: -8
            shared_bytes: 400
            barriers: 2
            callee_stack_bytes: 72
            runtime_frame_bytes: 16
            abi_save_bytes: 12
            max_threads: 1024
            min_blocks: 2
            cap: 64
            in_memory: [bins, no]
            in_memory_bytes: [64, 8]
            estimated_causes: {array held: 96, "call f<a, b>": 8}
            fingerprint: "0123456789e00001"
        code_sketch: "7N4="
        text_sketch: "O6g="
      - name: "null"
        signature: "~"
        file: ""
        targets:
          - arch: sm_90
            toolkit: "12.8.93"
            registers: 8
            unattributed: true
complete: true
