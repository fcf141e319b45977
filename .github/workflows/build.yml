name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.27"
          check-latest: true
      - uses: actions/setup-node@v6
        with:
          node-version: 26

      - name: Check that the tag names the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(packaging/manifest.sh Version)"

      - name: Lint and test on Linux
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Lint and test on macOS
        if: runner.os == 'macOS'
        run: make lint test

      - run: make package

      - name: Install, run and uninstall the Linux package
        if: runner.os == 'Linux'
        run: |
          name=grok-gateway-$(packaging/manifest.sh Version)-linux-amd64
          tar -xzf "dist/$name.tar.gz" -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/$name/install.sh"
          ~/.local/bin/gateway version
          ~/.local/lib/grok-gateway/uninstall.sh
      - name: Unpack, verify and run the macOS package
        if: runner.os == 'macOS'
        run: |
          ditto -x -k dist/grok-gateway-*-macos.zip "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"
          plutil -lint "Grok Gateway.app/Contents/Info.plist"
          codesign --verify --strict "Grok Gateway.app"
          lipo "Grok Gateway.app/Contents/MacOS/gateway" -verify_arch arm64 x86_64
          ln -s "$PWD/Grok Gateway.app/Contents/Resources/gateway" gateway
          ./gateway version

      - uses: actions/upload-artifact@v6
        with:
          name: grok-gateway-${{ runner.os }}
          path: dist/
          if-no-files-found: error
