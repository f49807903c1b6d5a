name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  BUN_VERSION: 1.5.0
  DENO_VERSION: 2.9.6

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version: ${{ env.BUN_VERSION }}
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - run: bun install --frozen-lockfile
      - name: Lint, and run every suite that needs nothing from outside the repository
        if: runner.os == 'Linux'
        run: bun run lint && CI='' bun run test
      - name: Run on Windows itself what .ci/wine runs under Wine
        if: runner.os == 'Windows'
        run: python -m pip install uv && CI='' bun run test
      - run: deno task build
      - name: Run the main job on Bun and Deno, and install the package
        run: bun run test test/contract test/mcp test/e2e/runtimes test/e2e/cloud test/release
        env:
          EASEL_DENO_BINARY: ${{ github.workspace }}/dist/comfy-easel-deno${{ runner.os == 'Windows' && '.exe' || '' }}

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version: ${{ env.BUN_VERSION }}
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: bun install --frozen-lockfile
      - run: bun run release
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/release
          retention-days: 3

  # The executables are cross-compiled, so each must prove itself on its own system.
  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, file: comfy-easel-linux-x64 }
          - { os: ubuntu-24.04-arm, file: comfy-easel-linux-arm64 }
          - { os: macos-15-intel, file: comfy-easel-macos-x64 }
          - { os: macos-latest, file: comfy-easel-macos-arm64 }
          - { os: windows-latest, file: comfy-easel-windows-x64.exe }
          - { os: windows-11-arm, file: comfy-easel-windows-arm64.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    env:
      EASEL_BINARY: ${{ github.workspace }}/dist/release/${{ matrix.file }}
    steps:
      - uses: actions/checkout@v5
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version: ${{ env.BUN_VERSION }}
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist/release
      - run: chmod +x dist/release/*
      - run: bun run test test/mcp test/e2e/cloud

  publish:
    if: github.ref_type == 'tag'
    needs: [test, try]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - run: sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
