package dev.slipway.common.store;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.kafka.RecordSender;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.reactive.mutiny.Mutiny;

/** Opens each service's store. */
@Singleton
public class Stores {
  private final ServiceConfig config;
  private final BlockingSessions sessions;
  private final RecordSender sender;
  private final MeterRegistry meters;
  private final List<Store> opened = new CopyOnWriteArrayList<>();

  Stores(
      ServiceConfig config,
      Mutiny.SessionFactory factory,
      Vertx vertx,
      RecordSender sender,
      MeterRegistry meters) {
    this.config = config;
    this.sessions = new BlockingSessions(factory, vertx);
    this.sender = sender;
    this.meters = meters;
  }

  /** Migrates the service's schema, and returns its store. */
  public Store open(String service) {
    Migrations.run(config.database(), service);
    Store store = new Store(service, sessions, sender, meters);
    opened.add(store);
    return store;
  }

  public void close() {
    opened.forEach(Store::stopRelay);
  }
}
