# Builds the wheels, the source package and the command for every platform. A tag such as v1.2.3 also
# puts them in a draft release. Uploading to PyPI is left to a maintainer.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux commands are static, so they run on any distribution.
        include:
          - { runner: ubuntu-24.04, wheel: x86_64, command: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, wheel: aarch64, command: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, wheel: x86_64, command: x86_64-apple-darwin }
          - { runner: macos-15, wheel: aarch64, command: aarch64-apple-darwin }
          - { runner: windows-2025, wheel: x64, command: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.command }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target "$TARGET" && rustup default stable
      - name: Install musl
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - name: Build and try the command
        run: |
          cargo install --locked --path crates/cli --target "$TARGET" --root "$RUNNER_TEMP/command"
          cp LICENSE-APACHE LICENSE-MIT "$RUNNER_TEMP/command/bin"
          "$RUNNER_TEMP/command/bin/boolgrow" fit examples/study.csv --target y
      - name: Pack the command
        shell: python
        run: |
          import os, shutil
          kind = "zip" if os.name == "nt" else "gztar"
          folder = os.path.join(os.environ["RUNNER_TEMP"], "command", "bin")
          shutil.make_archive(f"archives/boolgrow-{os.environ['TARGET']}", kind, folder)
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.wheel }}
          manylinux: "2_28"
          args: --release --locked --strip --out dist
      - name: Test the wheel
        run: |
          wheels=(dist/*.whl)
          python -m pip install "${wheels[0]}[test]"
          python -m pytest
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.command }}
          path: dist/
      - uses: actions/upload-artifact@v4
        with:
          name: command-${{ matrix.command }}
          path: archives/

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist/

  release:
    if: github.ref_type == 'tag'
    needs: [build, source]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: files
          merge-multiple: true
      - name: Draft the release
        working-directory: files
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * > "$RUNNER_TEMP/SHA256SUMS"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./* "$RUNNER_TEMP/SHA256SUMS"
