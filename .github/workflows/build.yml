name: Build

on:
  push:
    branches: [main]
  pull_request:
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
        os: [macos-latest, windows-latest, ubuntu-22.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable

      - name: Build the Debian package
        if: runner.os == 'Linux'
        run: npm run package
      - name: Build both programs
        if: runner.os != 'Linux'
        run: |
          npm ci
          npm run build
          cargo build --workspace --locked --release
          mkdir -p target/package
          suffix=${{ runner.os == 'Windows' && '.exe' || '' }}
          # An archive, since an artifact keeps no file modes.
          tar -czf target/package/holdfast.tar.gz LICENSE -C target/release "holdfast$suffix" "holdfast-desktop$suffix"
      - uses: actions/upload-artifact@v4
        with:
          name: holdfast-${{ runner.os }}-${{ runner.arch }}
          path: target/package/holdfast*
          if-no-files-found: error

      - name: Hold for the demo's task
        timeout-minutes: 2
        run: target/release/holdfast run --agent demo --permissions allow "Build for 2 seconds"

  cargo-install:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - run: cargo install --locked --git "file://$PWD" holdfast
      - run: holdfast run --agent demo --permissions allow "Build for 2 seconds"
      - name: Serve says that the views are missing
        run: (timeout 10 holdfast serve 2>&1 || true) | grep "without the browser views"
