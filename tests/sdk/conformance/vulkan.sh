#!/usr/bin/env bash
# On lavapipe. What the validation layer finds is logged as an error, which fails the rule.
source "$SOURCE/tests/sdk/conformance/passes.sh"
# Only the child that leaves work in flight on purpose would get as far as the leak checker.
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0
index=$(heddle conform "$PLUGIN" --rule device.info | sed -nE 's/^vulkan:([0-9]+) +llvmpipe.*/\1/p')
passes 90 "$PLUGIN" --device "$index" --backend-option vulkan.validation=true
