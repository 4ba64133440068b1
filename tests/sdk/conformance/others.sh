#!/usr/bin/env bash
# The example on PoCL, and the tests' own plugins.
source "$SOURCE/tests/sdk/conformance/passes.sh"
export POCL_CACHE_DIR=$work/pocl
index=$(heddle conform "$EXAMPLE" --rule device.info |
  sed -nE 's/^opencl:([0-9]+) +(pthread|cpu)-.*/\1/p')
passes 77 "$EXAMPLE" --device "$index" --backend-option opencl.fast_maths=false
expect 0 '^passed   meaning.floats \(opencl\)$' cat report.txt

passes 82 "$SPIRV_ONLY" --backend-option "spirv-only.driver=$CPU"
passes 32 "$LEVEL1"
passes 32 "$LONGER"
# So each failure in faults.sh comes from its fault.
passes 105 "$BROKEN" --backend-option broken.threads=2
