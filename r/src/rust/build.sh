#!/bin/sh
# Puts libboolgrow_r.a in the package's src/, from which Makevars runs this.
set -eu

if [ -n "${BOOLGROW_LIBRARY:-}" ]; then
    cp "$BOOLGROW_LIBRARY" libboolgrow_r.a
    exit
fi

# R is often started without the profile that puts rustup's tools on the path.
PATH="$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin"
if ! command -v cargo >/dev/null; then
    echo "boolgrow needs cargo and rustc 1.95 or later; install Rust, and try again" >&2
    exit 1
fi

here=$PWD
if [ -f rust/crates.tar.xz ]; then
    workspace=$(mktemp -d)
    trap 'rm -rf "$workspace"' EXIT
    tar -xf rust/crates.tar.xz -C "$workspace"
elif [ -f ../../crates/boolgrow/Cargo.toml ]; then
    workspace=../..
else
    echo "this copy of boolgrow lacks its Rust crates; build the package with r/tools/tarball" >&2
    exit 1
fi

cd "$workspace"
cargo build --release --locked --package boolgrow-r
cp "${CARGO_TARGET_DIR:-target}/release/libboolgrow_r.a" "$here"
