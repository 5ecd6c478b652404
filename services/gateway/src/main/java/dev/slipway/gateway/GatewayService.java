package dev.slipway.gateway;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.service.Service;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.bridge.CustomResourceBridge;
import dev.slipway.gateway.kafka.ReceiptRecovery;
import dev.slipway.gateway.maintenance.RestoreRecovery;
import dev.slipway.gateway.maintenance.RetentionCleanup;
import dev.slipway.gateway.maintenance.SpecMaintenance;
import dev.slipway.gateway.read.ResourceMetrics;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.process.Backoff;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Starts and stops the gateway's background work, once its database and its cache are ready. */
@Singleton
class GatewayService implements Service {
  private static final Logger LOG = Logger.getLogger(GatewayService.class);

  private final SpecStore specs;
  private final ReceiptRecovery receiptRecovery;
  private final RestoreRecovery restoreRecovery;
  private final SpecMaintenance maintenance;
  private final RetentionCleanup retention;
  private final CustomResourceBridge bridge;
  private final ResourceMetrics metrics;

  GatewayService(
      SpecStore specs,
      ReceiptRecovery receiptRecovery,
      RestoreRecovery restoreRecovery,
      SpecMaintenance maintenance,
      RetentionCleanup retention,
      CustomResourceBridge bridge,
      ResourceMetrics metrics) {
    this.specs = specs;
    this.receiptRecovery = receiptRecovery;
    this.restoreRecovery = restoreRecovery;
    this.maintenance = maintenance;
    this.retention = retention;
    this.bridge = bridge;
    this.metrics = metrics;
  }

  @Override
  public String name() {
    return "gateway";
  }

  @Override
  public Set<String> follows() {
    return Stream.concat(Kinds.names().stream(), Stream.of(SpecCatalog.LAST_REVOCATION.kind()))
        .collect(toSet());
  }

  @Override
  public boolean hasPublished(ResourceCache cache) {
    return cache.desired().values().findAny().isPresent();
  }

  @Override
  public long lastPublished(ResourceCache cache) {
    return cache.desired().lastSequence(key -> true);
  }

  @Override
  public void start(Store store) {
    Backoff.SERVERS.retry(
        () -> {
          receiptRecovery.recover(store);
          specs.open(store, restoreRecovery::recover);
        },
        failure -> LOG.warnf("The gateway waits: %s", ErrorMessages.describe(failure)));
    maintenance.start();
    retention.start();
    bridge.start();
    metrics.start();
  }

  @Override
  public Optional<String> trouble() {
    return Optional.empty();
  }

  @Override
  public void close() {
    bridge.stop();
    retention.stop();
    maintenance.stop();
    metrics.stop();
  }
}
