# What the runtimes, their tools and the shell print on any board, from the programs' own messages.
# The lines of a vendor's software are under `log:` in its accelerator's file.

# TensorFlow Lite's own delegates rank after those of every accelerator.
log:
  delegates:
    gpu:
      match: 'Use gpu: \[1\]|delegate for GPU|GPU delegate (created|kernels)|pplied GPU delegate|gpu_external_delegate'
      rank: 100
      engine: gpu
    external:
      match: 'External delegate path: \[[^\]]|(EXTERNAL|STABLE_DELEGATE|Hexagon) delegate|Use Hexagon: \[1\]|Delegate settings file path: \[[^\]]|Loading external delegate|(?i:^Running on \S+\.so)'
      rank: 101
  flag: deleg|gpu|npu|hexagon

# The most telling first. Healthy logs have the word "error" too, so that proves nothing.
# An accelerator's `failures` add lines to the symptom of the same name.
symptoms:
  no-library:
    match: [cannot open shared object file, Unable to load external delegate]
    # A runtime also tries libraries that it can do without.
    effect: error-if-nothing-ran
    cause: A library is missing
    fix: add the delegate's package to the image, or correct its path
  disk-full:
    match: [No space left on device]
    cause: The disk is full
    fix: free some space on the board
  other-runtime:
    match: [undefined symbol]
    cause: The delegate was built for another runtime
    fix: &same-versions use the runtime and the delegate of one image
  no-device:
    match: [Failed to open device, Failed to load delegate from]
    cause: The accelerator cannot be opened
    fix: check that its device is there, and that this user may open it
  custom-operator:
    match: [Encountered unresolved custom op, Didn't find custom op]
    cause: The model is compiled for an accelerator whose delegate did not take it
    fix: load that delegate, or use the original model
  new-operator:
    match: [Didn't find op for builtin opcode]
    cause: The model is newer than the runtime
    fix: convert it with an older TensorFlow; 'edgeimg model inspect' names the operator
  bad-model:
    match: [is invalidly specified in schema]
    cause: The runtime refuses this compiled model
    fix: compile it again, with the release's compiler
  no-memory:
    match: [Cannot allocate memory, "std::bad_alloc", Out of memory]
    cause: The memory ran out
    fix: use a smaller model, or give the accelerator more memory
  failed:
    cause: The accelerator failed on the model
    fix: look at the kernel log, and check the model with 'edgeimg model inspect'
  fallback-forbidden:
    match: [Disallowed CPU fallback detected]
    cause: Full delegation was required, and some operators stay on the CPU
    fix: a small CPU part is normal, so leave --require_full_delegation out
  refused:
    match:
      - Failed to apply \w+ delegate
      - Failed to apply the default TensorFlow Lite delegate
      - Restored original execution plan after delegate application failure
    cause: The delegate refused the model
    fix: check the model with 'edgeimg model inspect'
  not-loaded:
    match: [Failed to (load|mmap) model, "Could not open '", Failed to initialize the interpreter]
    cause: The model does not load
    fix: check the file with 'edgeimg model inspect'
  crashed:
    match:
      - Segmentation fault|\(core dumped\)|Illegal instruction|Bus error|Floating point exception
      - terminate called
      - '^(.*: )?(Aborted|Killed)\s*$|\d+ +(Aborted|Killed) '
    cause: The program crashed
    fix: *same-versions
  run-failed:
    match:
      - Failed to allocate tensors|failed to (prepare|invoke)\b|Failed to invoke
      - Benchmarking failed|\bRun failed
      - 'Traceback \(most recent call last\)|^([\w.]*\.)?[A-Z]\w*(Error|Exception): |^error: '
    cause: The run failed
  other-firmware:
    effect: warning
    cause: The model's converter and the firmware are of different versions
    fix: convert it with the release's SDK, and compare the outputs
  ignored-flag:
    match: [Unconsumed cmdline flags]
    effect: warning
    cause: The program ignored a flag
    fix: check its spelling

# For each figure the first pattern that matches holds: these, then the accelerators', and then
# `other_figures`. {UNIT} stands for the number, and {time} for a number with any unit after it.
tool_figures:
  avg:
    - 'Inference \(avg\): {us}'
    - 'Average inference timings in us:.*(?:Inference|no stats): {us}'
    - 'Average inference time cost(?: total)?: ?{ms} ms'
  first: ['Init: \S+ First inference: {us}']
  init: ['Initialized session in {ms}ms', 'Session creation time cost: ?{s} s']
  warmup: ['Warmup \(avg\): {us}']
  count: ['Total inference requests: ?{count}']
  min: ['Min Latency(?: is|:) ?{s} ?s']
  max: ['Max Latency(?: is|:) ?{s} ?s']
  median: ['P50 Latency(?: is|:) ?{s} ?s']
  p95: ['P95 Latency(?: is|:) ?{s} ?s']
  memory:
    - 'Peak working set size: {bytes} bytes'
    - '(?i)memory footprint.*\(MB\): init=\S+ overall={mb}'
other_figures:
  avg:
    - '(?i)\b(?:average|avg\.?|mean)(?: inference)? (?:time|latency) ?[:=] ?{time}'
    - 'Mean inference time: {s} *$'
    - 'latency_mean\(ms\): {ms}'
  first:
    - '(?i)\bfirst inference(?: time cost|, left out below)? ?: ?{time}'
    - '(?i)\bwarm-?up time: ?{time}'
  count: ['Images processed: ?{count}']
  # The time of any one inference. It shows only that one finished.
  one:
    - '(?i)\((?:{ms} ?ms|{s} ?s)\)$'
    - '(?i)\) in {ms} ms$'
    - '(?i)^{ms} ?ms$'
    - '(?i)(?:^|: |\binference |\binvoke )(?:time|latency|took):? ?{time}'
