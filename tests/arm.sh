#!/usr/bin/env bash
# Builds the kernels and their tests for 64-bit Arm with Debian's cross compiler, and runs them under qemu.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/install-packages.sh arm
mkdir -p build-arm

gtest=/usr/src/googletest/googletest
compile=(aarch64-linux-gnu-g++ -std=c++20 -Isrc -Iinclude -isystem "$gtest/include" -c)
kernels=(src/core/panel_kernels.cpp src/core/product.cpp src/svd/block/packed_lines.cpp)
for source in "${kernels[@]}" src/core/simd.cpp src/core/buffer.cpp; do
  object=build-arm/$(basename "$source" .cpp).o
  "${compile[@]}" -O3 -ffp-contract=fast -fsigned-char -Wall -Wextra -Werror -Wno-psabi "$source" -o "$object"
  # The tests would pass on scalar code too.
  if [[ " ${kernels[*]} " == *" $source "* ]] && ! grep -qE 'fmla\s+v[0-9]+\.4s' <(aarch64-linux-gnu-objdump -d "$object"); then
    echo "$source has no NEON multiply-add" >&2
    exit 1
  fi
done
for source in tests/kernels/*.cpp "$gtest"/src/gtest{-all,_main}.cc; do
  "${compile[@]}" -I"$gtest" -Wno-psabi "$source" -o "build-arm/$(basename "$source").o"
done
aarch64-linux-gnu-g++ build-arm/*.o -pthread -o build-arm/kernels_test
timeout 600 qemu-aarch64 -L /usr/aarch64-linux-gnu build-arm/kernels_test
