#!/usr/bin/env bash
# CPack's package depends on what its files need, and works where it is unpacked.
source "$SOURCE/tests/script.sh"
cpack --config "$BUILD/CPackConfig.cmake" -B packages -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd
package=$(echo packages/heddle_*.deb)
dpkg-deb --extract "$package" root
depends=$(dpkg-deb --field "$package" Depends)
echo "Depends: $depends"

needed=$(find root -type f \( -name '*.so*' -o -perm -u+x \) -exec readelf --dynamic {} + |
  sed -nE 's/.*NEEDED.*\[(.*)\]/\1/p' | grep -v libheddle | sort -u)
[[ $needed == *libfmt* ]] || fail "no needed libraries were found"
architecture=$(dpkg --print-architecture)
for library in $needed; do
  owners=$(dpkg-query --search "*/$library" | sed -nE "s/:$architecture: .*//p")
  grep -qwF "$owners" <<<"$depends" || fail "it does not depend on $owners, for $library"
done
! grep -iE 'mpi|llvm|vulkan|-dev' <<<"$depends" || fail "it depends on too much"
expect 0 'libvulkan1' dpkg-deb --field "$package" Recommends
for other in packages/heddle-mpi_*.deb; do
  [[ ! -e $other ]] || expect 0 '^heddle \(= [0-9.]+\).*libopenmpi3' dpkg-deb --field "$other" Depends
done

mkdir app
cp "$SAMPLES/installing/a-first-program.inc" app/main.cpp
cp "$SAMPLES/installing/with-find_package.cmake" app/CMakeLists.txt
build app -DCMAKE_PREFIX_PATH="$work/root/usr"
expect_squares app/build/squares
expect 0 '^cpu:0' root/usr/bin/heddle devices
