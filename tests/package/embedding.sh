#!/usr/bin/env bash
# heddle_embed_kernels checks kernels as it builds, follows their includes, and needs no file later.
source "$SOURCE/tests/script.sh"
install_and_move "moved prefix"
app="$work/an app"
cp -r "$SOURCE/tests/package/embedding" "$app"
cd "$app"
# As an editor on Windows saves it, and with a name that is no identifier.
printf '\xef\xbb\xbf// caf\xc3\xa9 "\\" ??/ ;\r\n#version 450\r\nvoid main() {}\r\n' >'3 é+.comp'
build . -DSAMPLES="$SAMPLES"

sed -i 's/100/200/' library/scale.glsl
cmake --build build
expect 0 'no work to do' cmake --build build

mv shaders away
expect 0 "^blur gives 603 and 7; 3 é[+] has $(wc -c <'3 é+.comp') bytes$" build/blur
expect 0 '^kernel .*shaders/parts/wide.glsl:2: .*undeclared' build/blur
mv away shaders

echo 'nonsense here' >>shaders/parts/weights.glsl
expect 1 "$app/shaders/parts/weights.glsl:4: " cmake --build build
rm library/scale.glsl
expect 1 'weights.glsl:2: .*scale.glsl' cmake --build build
