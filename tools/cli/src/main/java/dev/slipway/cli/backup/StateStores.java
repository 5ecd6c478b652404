package dev.slipway.cli.backup;

/** The two places in which Slipway keeps what cannot be made again. */
public record StateStores(PostgresClient database, KubectlSecrets secrets) {}
