#!/usr/bin/env bash
# Installs one prerequisite, unless it is there already, and prints the folder of its programs.
# Usage: tools/provision.sh NAME. Without one, it lists the names.
set -euo pipefail

tools=$(cd "$(dirname "$0")" && pwd)
cache=${RUDDLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ruddle}
name=${1:-}

fail() {
    echo "cannot provide $name: $*" >&2
    exit 1
}

# from_conda FOLDER PACKAGE...: fails when there is neither a finished install nor a way to make one.
from_conda() {
    local prefix=$cache/$1
    shift
    # The stamp is written last, so an interrupted install is done again.
    if [ ! -e "$prefix/.installed" ]; then
        command -v micromamba >/dev/null || return 1
        echo "installing $* into $prefix" >&2
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return 1
        touch "$prefix/.installed"
    fi
    echo "$prefix/bin"
}

# reference_server VERSION: from PATH, any patch release will do, since replies change between series.
reference_server() {
    local version=$1 series=${1%.*} server found tool
    from_conda "$name-$version" "$name-server=$version" && return
    server=$(command -v "$name-server") ||
        fail "it needs a working micromamba, or $name-server $series on PATH"
    found=$("$server" --version)
    case $found in
        *" v=$series."*) ;;
        *) fail "it needs version $series, but $server is: $found" ;;
    esac
    for tool in cli benchmark; do
        [ -x "${server%/*}/$name-$tool" ] || fail "there is no $name-$tool beside $server"
    done
    echo "${server%/*}"
}

provide_redis() { reference_server 8.8.0; }

# Only for the files that they write, so no other release on PATH will do.
older_redis() { from_conda "redis-$1" "redis-server=$1" || fail "it needs a working micromamba"; }

provide_redis62() { older_redis 6.2.6; }

provide_redis74() { older_redis 7.4.7; }

provide_valkey() { reference_server 9.1.0; }

provide_wasm() {
    local target=wasm32-unknown-unknown version=1.96.0
    if [ -d "$(rustc --print target-libdir --target $target)" ] || rustup target add $target >&2; then
        dirname "$(command -v cargo)"
    else
        from_conda "rust-wasm-$version" "rust=$version" "rust-std-$target=$version" ||
            fail "neither rustup nor micromamba could install Rust's $target target"
    fi
}

# from_pypi FILE: installs that list of requirements of the repository's.
from_pypi() {
    # One for each list of requirements, so that checkouts which differ do not rebuild each other's.
    local list=${tools%/*}/$1 venv
    venv=$cache/python-$(cksum <"$list" | cut -d ' ' -f 1)
    # The copy of the requirements is the stamp, and is written last.
    if ! cmp -s "$list" "$venv/requirements.txt"; then
        echo "installing $1 into $venv" >&2
        python3 -m venv --clear "$venv" >&2 || fail "it needs python3 with the venv module"
        "$venv/bin/pip" install -q --disable-pip-version-check -r "$list" >&2 ||
            fail "pip could not install $1, which needs Python 3.10 or later"
        cp "$list" "$venv/requirements.txt"
    fi
    echo "$venv/bin"
}

provide_python() { from_pypi tools/requirements.txt; }

# The libraries that are built on search. They bring many packages that no other test needs.
provide_libraries() { from_pypi tests/libraries/requirements.txt; }

# hnswlib is compiled for this processor, which takes a C++ compiler.
provide_vector_peers() { from_pypi bench/vectors/requirements.txt; }

provide_search_peers() { from_pypi bench/search/requirements.txt; }

# from_debian FOLDER PACKAGE: data that the package puts in that folder.
from_debian() {
    if [ ! -d "$1" ]; then
        apt-get update -qq >&2 && apt-get install -qq -o DPkg::Lock::Timeout=300 "$2" >&2 ||
            fail "it needs Debian's $2"
    fi
    echo "$1"
}

provide_fashion_mnist() { from_debian /usr/share/datasets/fashion-mnist dataset-fashion-mnist; }

provide_wordnet() { from_debian /usr/share/wordnet wordnet-base; }

# The oldest redis-py that the Python package supports, as a folder for PYTHONPATH.
provide_redispy5() {
    local folder=$cache/redis-py-5.0.0 bin
    if [ ! -e "$folder/.installed" ]; then
        bin=$(provide_python)
        "$bin/pip" install -q --disable-pip-version-check --no-warn-conflicts -U \
            -t "$folder" redis==5.0.0 >&2 ||
            fail "pip could not install redis-py 5.0.0"
        touch "$folder/.installed"
    fi
    echo "$folder"
}

# from_npm FOLDER: installs what the lock file in that folder of the repository names.
from_npm() {
    local package=${tools%/*}/$1
    local stamp=$package/node_modules/.installed-lock.json
    command -v npm >/dev/null || fail "it needs Node 20 or later, and npm, on PATH"
    if ! cmp -s "$package/package-lock.json" "$stamp"; then
        npm ci --include=dev --prefix "$package" >&2 || fail "npm could not install what $1 needs"
        cp "$package/package-lock.json" "$stamp"
    fi
    echo "$package/node_modules/.bin"
}

provide_node() {
    from_npm bindings-wasm
}

provide_node_tests() {
    from_npm bindings-wasm/test
}

provide_ioredis_mock() {
    from_npm bench/node
}

provide_bullmq() {
    from_npm tests/clients/bullmq
}

provide_nextjs() {
    from_npm tests/sharing/next
}

provide_transports() {
    from_npm tests/clients/transports
}

# on_path_or_from_conda PROGRAM PACKAGE
on_path_or_from_conda() {
    local program
    if program=$(command -v "$1"); then
        echo "${program%/*}"
    else
        from_conda "$1" "$2" || fail "it needs $1 on PATH, or a working micromamba"
    fi
}

provide_openssl() { on_path_or_from_conda openssl openssl=3; }

# browser "PROGRAM..." PACKAGE...: the folder has a link called $name, whatever the program is here.
browser() {
    local names program
    read -ra names <<<"$1"
    if [ -z "$(type -P "${names[@]}")" ]; then
        [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null ||
            fail "it needs one of these on PATH: ${names[*]}"
        echo "installing Debian's $2" >&2
        apt-get update -qq >&2 && DEBIAN_FRONTEND=noninteractive apt-get install -qq \
            -o DPkg::Lock::Timeout=300 --no-install-recommends "${@:2}" >&2 ||
            fail "apt-get could not install it"
    fi
    program=$(type -P "${names[@]}" || true)
    mkdir -p "$cache/$name"
    ln -sf "${program%%$'\n'*}" "$cache/$name/$name"
    echo "$cache/$name"
}

provide_chromium() {
    browser "chromium chromium-browser google-chrome" chromium fonts-{inter,jetbrains-mono}
}

provide_firefox() { browser "firefox-esr firefox" firefox-esr; }

provide_cxx() {
    local compiler
    compiler=$(command -v c++) || fail "it needs a C++ compiler on PATH, as c++"
    echo "${compiler%/*}"
}

provide_go() { on_path_or_from_conda go go=1.26; }

provide_maven() { on_path_or_from_conda mvn maven=3; }

provide_cmake() { on_path_or_from_conda cmake cmake=4; }

provide_pkgconfig() { on_path_or_from_conda pkg-config pkg-config=0.29; }

provide_valgrind() { on_path_or_from_conda valgrind valgrind=3; }

# Libraries, whose include/ and lib/ are beside the folder that is printed.
provide_hiredis() { from_conda hiredis-1.3 libhiredis=1.3 || fail "it needs a working micromamba"; }

provide_sqlite() { from_conda sqlite-3 libsqlite=3 || fail "it needs a working micromamba"; }

if ! declare -F "provide_$name" >/dev/null; then
    echo "usage: $0 $(compgen -A function provide_ | sed 's/^provide_//' | paste -sd '|' -)" >&2
    exit 2
fi
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)
"provide_$name"
