package dev.slipway.gateway;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.service.Service;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.bridge.Bridge;
import dev.slipway.gateway.intake.LostReceipts;
import dev.slipway.gateway.read.Census;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.gateway.upkeep.AfterRestore;
import dev.slipway.gateway.upkeep.Upkeep;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.process.Backoff;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** The gateway as a service of the chassis. */
@Singleton
class Gateway implements Service {
  private static final Logger LOG = Logger.getLogger(Gateway.class);
  private static final String NAME = "gateway";

  private final SpecStore specs;
  private final LostReceipts lostReceipts;
  private final AfterRestore afterRestore;
  private final Upkeep upkeep;
  private final Bridge bridge;
  private final Census census;

  Gateway(
      SpecStore specs,
      LostReceipts lostReceipts,
      AfterRestore afterRestore,
      Upkeep upkeep,
      Bridge bridge,
      Census census) {
    this.specs = specs;
    this.lostReceipts = lostReceipts;
    this.afterRestore = afterRestore;
    this.upkeep = upkeep;
    this.bridge = bridge;
    this.census = census;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Set<String> follows() {
    return Stream.concat(Kinds.names().stream(), Stream.of(Catalog.LAST_REVOCATION.kind()))
        .collect(toSet());
  }

  @Override
  public boolean hasPublished(ResourceCache tables) {
    return tables.desired().values().findAny().isPresent();
  }

  @Override
  public long lastPublished(ResourceCache tables) {
    return tables.desired().lastSequence(key -> true);
  }

  @Override
  public void start(Store store) {
    Backoff.SERVERS.persist(
        () -> {
          lostReceipts.recover(store);
          specs.open(store, afterRestore::settle);
          return true;
        },
        failure -> LOG.warnf("The gateway waits: %s", ErrorMessages.describe(failure)));
    upkeep.start();
    bridge.start();
    census.start();
  }

  @Override
  public Optional<String> trouble() {
    return Optional.empty();
  }

  @Override
  public void close() {
    bridge.stop();
    upkeep.stop();
    census.stop();
  }
}
