#!/usr/bin/env bash
# The manual's MPI program builds against a moved prefix, and runs on three ranks.
source "$SOURCE/tests/script.sh"
install_and_move moved
export OMPI_MCA_orte_tmpdir_base=$work HEDDLE_DEVICE=cpu

mkdir app
cp "$SAMPLES/scaling/several-machines.inc" app/main.cpp
cat >app/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(Spread CXX)
find_package(Heddle 1.0 REQUIRED COMPONENTS mpi)
add_executable(spread main.cpp)
target_link_libraries(spread PRIVATE Heddle::mpi)
END
build app
expect 0 '^3 ranks hold 1.000$' mpirun -n 3 app/build/spread

PKG_CONFIG_PATH=$(find "$prefix" -name pkgconfig)
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --libs heddle-mpi)
OMPI_CXX=$CXX mpicxx app/build/CMakeFiles/spread.dir/main.cpp.o -o spread "${flags[@]}"
expect 0 '^2 ranks hold 1.000$' mpirun -n 2 ./spread
