package dev.slipway.gateway.specs;

import dev.slipway.common.kafka.Kafka;
import dev.slipway.common.store.Store;
import dev.slipway.gateway.Refusal;
import dev.slipway.model.event.Topics;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** The way to the catalog. It opens once the chassis has started the gateway. */
@Singleton
public class SpecStore {
  private final Topics topics;
  private final CompletableFuture<Opened> opened = new CompletableFuture<>();

  private record Opened(Store store, String installationId) {}

  SpecStore(Kafka kafka) {
    this.topics = kafka.topics();
  }

  /** Nobody else gets at the catalog before {@code first} has committed. */
  public void open(Store store, Consumer<Catalog> first) {
    transact(store, returningNothing(first));
    opened.complete(new Opened(store, store.claimInstallation(false)));
  }

  public <T> T transact(Function<Catalog, T> work) {
    return transact(opened().store(), work);
  }

  public void write(Consumer<Catalog> work) {
    transact(returningNothing(work));
  }

  /** A random id that is in no topic. */
  public String installationId() {
    return opened().installationId();
  }

  /** For consumers, which have nobody to refuse and simply wait. */
  public void awaitOpen() {
    Threads.resultOf(opened, Duration.ofDays(3650), "the gateway's start");
  }

  private <T> T transact(Store store, Function<Catalog, T> work) {
    return store.transact(
        transaction -> {
          Catalog catalog = new Catalog(transaction, topics);
          T result = work.apply(catalog);
          catalog.flush();
          return result;
        });
  }

  private static Function<Catalog, Boolean> returningNothing(Consumer<Catalog> work) {
    return catalog -> {
      work.accept(catalog);
      return true;
    };
  }

  private Opened opened() {
    if (!opened.isDone()) {
      throw Refusal.unavailable(
          "the gateway has not started yet; /q/health/ready says what it waits for");
    }
    return opened.join();
  }
}
