package dev.slipway.gateway.specs;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.Refusal;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.Topics;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** The way to the catalog. It opens once the chassis has started the gateway. */
@Singleton
public class SpecStore {
  private static final Duration TOPIC_WAIT = Duration.ofSeconds(2);

  private final Topics topics;
  private final ResourceCache tables;
  private final CompletableFuture<Opened> opened = new CompletableFuture<>();

  private record Opened(Store store, String installationId) {}

  SpecStore(KafkaClients kafka, ResourceCache tables) {
    this.tables = tables;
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

  /**
   * For a write that somebody is told of. It returns once the topic has it too, since a failover of
   * the database loses the last commits. While Kafka is away, the database alone must do.
   */
  public <T> T accept(Function<Catalog, T> work) {
    Map<ResourceKey, Long> published = new HashMap<>();
    T result =
        transact(
            catalog -> {
              T answer = work.apply(catalog);
              published.putAll(catalog.published());
              return answer;
            });
    tables.awaitDesired(published, TOPIC_WAIT);
    return result;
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
