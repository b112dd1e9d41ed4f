#!/usr/bin/env bash
# Packs the debug build as `make dist` packs the release, and uses it outside the checkout.
# It needs c++, cmake, pkg-config and valgrind on PATH. Usage: archives.sh HIREDIS_PREFIX
# shellcheck disable=SC2046 # pkg-config prints several words.
set -euo pipefail
trap 'echo "$0:$LINENO: $BASH_COMMAND" >&2' ERR
set -E

hiredis=$1
repository=$(cd "$(dirname "$0")/../.." && pwd)
tests=$repository/bindings-c/tests
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -R "$repository"/examples/{c,cpp,hiredis} .
for kind in c binaries; do
    archive=$("$repository/tools/dist.sh" $kind dev "$scratch/dist")
    tar -xzf "$archive"
done
mv libruddle-* moved
export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig:$hiredis/lib/pkgconfig
version=$(pkg-config --modversion ruddle)

strict=(-g -Wall -Wextra -Wshadow -Wconversion -Werror -pedantic)
memcheck=(valgrind -q --error-exitcode=1 --leak-check=full --fair-sched=try)

# prints TEXT COMMAND...: it must succeed, and write just that to standard output.
prints() {
    local printed
    printed=$(timeout 300 "${@:2}")
    diff <(echo "$1") - <<<"$printed"
}

echo "the programs"
prints "Ruddle server v=$version" ruddle-*/bin/ruddle-server --version
ruddle-*/bin/ruddle-cli --version | grep -qF "$version"

echo "the symbols"
declared=$(grep -oE 'ruddle_[a-z_]+\(' moved/include/ruddle.h | tr -d '(' | sort)
diff <(echo "$declared") <(nm -Dj --defined-only moved/lib/libruddle.so | sort)
diff <(echo "$declared") <(nm -gj --defined-only moved/lib/libruddle.a | sort)
objdump -p moved/lib/libruddle.so | grep -E "SONAME +libruddle\.so\.${version%%.*}$" >/dev/null

echo "the examples"
leader="bob has 2.5 points"
cc -std=c99 -Wall -Werror c/quickstart.c $(pkg-config --cflags --libs ruddle) -o c/quickstart
prints "$leader" "${memcheck[@]}" c/quickstart
cmake -S cpp -B cpp/build -DCMAKE_PREFIX_PATH="$PWD/moved" >/dev/null
cmake --build cpp/build >/dev/null
prints "$leader" cpp/build/quickstart
prints "$leader" cpp/build/quickstart-static
read -ra with_hiredis <<<"$(pkg-config --cflags --libs ruddle hiredis) -Wl,-rpath,$hiredis/lib"
cc -std=c99 -Wall -Werror hiredis/quickstart.c "${with_hiredis[@]}" -o hiredis/quickstart
prints "$leader" hiredis/quickstart

echo "the tests"
read -ra with_ruddle < <(pkg-config --cflags --libs ruddle)
for test in library threads process replica; do
    cc -std=c99 "${strict[@]}" -pthread "$tests/$test.c" "${with_ruddle[@]}" -o $test
done
cc -std=c99 -g -Wall -Werror "$tests/hiredis.c" "${with_hiredis[@]}" -o sockets
c++ -std=c++17 "${strict[@]}" "$tests/wrapper.cpp" "${with_ruddle[@]}" -o wrapper
for test in threads process replica sockets; do prints "" ./$test; done
memcheck+=(--suppressions=moved/share/ruddle/valgrind.supp)
for test in library wrapper; do prints "" "${memcheck[@]}" ./$test; done
