#!/usr/bin/env bash
source "$SOURCE/tests/sdk/conformance/passes.sh"
passes 105 "$PLUGIN" --backend-option cpu.threads=2
expect 0 '^passed   dispatch.arguments \(glsl, hlsl, spirv\)$' cat report.txt
