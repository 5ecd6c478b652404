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
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: "17", cache: maven}
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/slipway/tools
          key: tools-${{ hashFiles('tools/servers/**/Tool.java') }}
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-reports
          path: "**/target/surefire-reports"

  containers:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: "17", cache: maven}
      - uses: mamba-org/setup-micromamba@v2
      - run: make images
      - name: Start the compose file
        run: |
          for name in SLIPWAY_TOKEN {SLIPWAY_DATABASE,SLIPWAY_KAFKA,KAFKA_PUBLISHER,KAFKA_READER,PROMETHEUS,GRAFANA}_PASSWORD; do
            echo "$name=$(openssl rand -hex 24)"
          done >.env
          docker compose up --detach --wait --wait-timeout 600
      - name: Use it
        run: |
          export SLIPWAY_URL=http://127.0.0.1:8080
          export "$(grep ^SLIPWAY_TOKEN= .env)"
          target/slipway/bin/slipway apply -f docs/examples/cluster.yaml
          target/slipway/bin/slipway get machines
          docker compose exec -T addons helm version
          docker compose exec -T reconciler kustomize version
          docker compose exec -T reconciler sops --version --disable-version-check
      - if: failure()
        run: docker compose logs
