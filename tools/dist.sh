#!/usr/bin/env bash
# Builds the C library or the two programs, packs them, and prints the archive's path.
# Usage: tools/dist.sh c|binaries [PROFILE [FOLDER]], by default release and dist.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${2:-release}
folder=${3:-dist}
built=${CARGO_TARGET_DIR:-target}/${profile/#dev/debug}
version=$(cargo pkgid -p ruddle-c)
version=${version##*[@#]}
major=${version%%.*}
platform=$(rustc --print host-tuple)

pack_binaries() {
    cargo build --locked --profile "$profile" -p ruddle-server
    mkdir "$root/bin"
    cp "$built/ruddle-server" "$built/ruddle-cli" "$root/bin"
    strip -S "$root"/bin/*
    cp examples/server/ruddle.conf examples/server/ruddle.service "$root"
}

pack_c() {
    cargo build --locked --profile "$profile" -p ruddle-c
    local lib=$root/lib object=$stage/ruddle.o functions link soname file template
    mkdir -p "$lib/pkgconfig" "$lib/cmake/ruddle" "$root/share/ruddle"
    cp bindings-c/package/valgrind.supp "$root/share/ruddle"
    cp -R bindings-c/include "$root"

    # Cargo's static library exports all of Rust's runtime, which would clash with a program's other
    # Rust libraries. So it is linked into one object, in which only our functions stay global.
    functions=$(grep -oE 'ruddle_[a-z_]+\(' bindings-c/include/ruddle.h | tr -d '(')
    # shellcheck disable=SC2046,SC2086 # One option for each function.
    if [[ $platform == *-apple-* ]]; then
        link=libruddle.dylib file=libruddle.$major.dylib soname=@rpath/$file
        ld -r -S $(printf -- '-u _%s ' $functions) -exported_symbol '_ruddle_*' \
            "$built/libruddle.a" -o "$object"
    else
        link=libruddle.so file=libruddle.so.$major soname=$file
        ld -r -S --gc-sections --force-group-allocation $(printf -- '-u %s ' $functions) \
            "$built/libruddle.a" -o "$object"
        objcopy --wildcard --keep-global-symbol 'ruddle_*' -R .llvmbc -R .llvmcmd "$object"
    fi
    ar crs "$lib/libruddle.a" "$object"

    strip -S "$built/$link" -o "$lib/$file"
    ln -s "$file" "$lib/$link"
    for template in pkgconfig/ruddle.pc cmake/ruddle/ruddle-config{,-version}.cmake; do
        sed -e "s|@VERSION@|$version|; s|@MAJOR@|$major|" \
            -e "s|@SHARED_FILE@|$file|; s|@SONAME@|$soname|" \
            "bindings-c/package/${template##*/}" >"$lib/$template"
    done
}

case ${1:-} in
    c) name=libruddle-$version-$platform ;;
    binaries) name=ruddle-$version-$platform ;;
    *)
        echo "usage: $0 c|binaries [PROFILE [FOLDER]]" >&2
        exit 2
        ;;
esac
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/$name
mkdir -p "$root" "$folder"
cp LICENSE-* "$root"
"pack_$1"
tar -czf "$folder/$name.tar.gz" -C "$stage" "$name"
echo "$folder/$name.tar.gz"
