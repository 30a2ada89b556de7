name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    # Debian, since Ubuntu's chromium package only installs a snap.
    container:
      image: python:3.11-bookworm
      options: --init --shm-size=2g
    services:
      qdrant:
        image: qdrant/qdrant:v1.21.0
    env:
      PARAVENT_TEST_QDRANT_URL: http://qdrant:6333
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # .ci/run takes Vault and spaCy's French model from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: docker build --tag paravent .
      - run: docker run --rm --network none paravent demo
