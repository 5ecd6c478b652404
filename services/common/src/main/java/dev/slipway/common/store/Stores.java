package dev.slipway.common.store;

import dev.slipway.common.ChassisConfig;
import dev.slipway.common.kafka.Sender;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.reactive.mutiny.Mutiny;

/** Opens each service's store. */
@Singleton
public class Stores {
  private final ChassisConfig config;
  private final Sessions sessions;
  private final Sender sender;
  private final MeterRegistry meters;
  private final List<Store> opened = new CopyOnWriteArrayList<>();

  Stores(
      ChassisConfig config,
      Mutiny.SessionFactory factory,
      Vertx vertx,
      Sender sender,
      MeterRegistry meters) {
    this.config = config;
    this.sessions = new Sessions(factory, vertx);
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
