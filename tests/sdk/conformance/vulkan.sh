#!/usr/bin/env bash
# On lavapipe. What the validation layer finds is logged as an error, which fails the rule.
source "$SOURCE/tests/sdk/conformance/passes.sh"
# One rule exits with its device alive, and the validation layer has by then dropped the only
# pointers to lavapipe's objects.
echo leak:libvulkan_lvp.so | cat "$SOURCE/.ci/leaks.supp" - >leaks.supp
export LSAN_OPTIONS=${LSAN_OPTIONS-}:suppressions=$work/leaks.supp
index=$(heddle conform "$PLUGIN" --rule device.info | sed -nE 's/^vulkan:([0-9]+) +llvmpipe.*/\1/p')
passes 90 "$PLUGIN" --device "$index" --backend-option vulkan.validation=true
