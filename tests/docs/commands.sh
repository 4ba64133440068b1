#!/usr/bin/env bash
# Runs the manual's commands, settings and shaders, and checks that no sample goes untested.
source "$SOURCE/tests/script.sh"
mkdir build plugins
ln -s "$BUILD" build/release
ln -s "$SOURCE/tools" tools
export PATH=$BUILD/bin:$PATH
sample() { bash -e "$SAMPLES/$1"; }

expect 0 '^y = 0.5 1 1.5 2$' sample README/heddle-2.sh
expect 0 '^y = 0.5 1 1.5 2$' sample command-line/the-command-line.sh
expect 0 'saxpy' sample cache/the-kernel-cache.sh
expect 0 'against' sample comparing/comparing-devices.sh
expect 0 '^passed   queue.order$' sample conformance/conformance.sh

# The demo, with this build in place of its own.
mkdir -p demo/tools demo/build
cp tools/demo demo/tools
ln -s "$SOURCE/tools/cli" demo/tools/cli
ln -s "$BUILD" demo/build/release
ln -s /bin/true demo/tools/setup
ln -s /bin/true demo/cmake
expect 0 '^wrote build/demo/julia-vulkan-0.png$' env PATH="$work/demo:$PATH" demo/tools/demo
expect 0 'PNG image data, 1280 x 720' file demo/build/demo/julia-cpu-0.png

# On a terminal the benchmark says what it is doing.
expect 0 '\[1/1\] saxpy: ' script --quiet --return /dev/null \
  --command 'TERM=xterm heddle-bench --small --turns 1 --on cpu saxpy' </dev/null

cp "$SAMPLES/debugging/finding-a-bug.glsl" sum.comp
expect 1 '^sum.comp:12: race on shared partial\[16\]' sample debugging/finding-a-bug.sh
cat >print.comp <<END
#version 450
#extension GL_EXT_debug_printf : require
void main() {
  uint id = 7; vec3 position = vec3(1, 2, 3); float mass = -1;
$(<"$SAMPLES/debugging/printing-and-assertions.glsl")
}
END
expect 1 '^cell 7 is at 1.00, 2.00, 3.00' heddle run print.comp --groups 1 --device cpu
expect 1 'the mass is -1' heddle run print.comp --groups 1 --device cpu

cp "$SAMPLES/configuration/configuration.toml" "$SAMPLES/vulkan/options.toml" .
expect 0 'backends.cpu.threads += 8' heddle config --config configuration.toml
expect 0 'backends.vulkan.bounds += "unchecked"' heddle config --config options.toml

# As written, these run for minutes.
shortened() { sed "$2" "$SAMPLES/$1" | bash -e; }
expect 0 'PASSED' shortened cpu/random-kernels.sh 's/200-999/200-201/'
expect 0 '^\| .sin. \| [0-9]' shortened maths/worst-errors.sh 's/=13 /=1000003 /'

# These build Heddle, or time it.
: README/heddle.sh architecture/building.sh architecture/fuzzing.sh installing/installing.sh \
  performance/performance.sh scaling/figures.sh

cd "$SAMPLES"
for file in */*; do
  grep -rqF "$file" "$SOURCE/tests" || untested+=" $file"
done
[[ -z ${untested-} ]] || fail "no test names these samples:$untested"
