# The .deb and the image. A tag vVERSION puts both into a draft release; a run by hand only leaves them as artifacts.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  FASTLOCK_COMMIT: ${{ github.sha }} # The bare container has no git when it checks out.
  TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}

jobs:
  deb:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      options: --init --security-opt seccomp=unconfined # The sanitizers need `setarch -R`.
    steps:
      - uses: actions/checkout@v4
      - run: ci/deploy/release --tag "$TAG" deb release
      - uses: actions/upload-artifact@v4
        with:
          name: deb
          path: release
          overwrite: true

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/deploy/release --tag "$TAG" image release
      - uses: actions/upload-artifact@v4
        with:
          name: image
          path: release
          compression-level: 0
          overwrite: true

  draft:
    needs: [deb, image]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: gh release create "$TAG" --draft --verify-tag --generate-notes release/*
