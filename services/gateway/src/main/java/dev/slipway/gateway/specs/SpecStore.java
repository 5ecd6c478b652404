package dev.slipway.gateway.specs;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.request.Refusal;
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

/** Runs transactions on the {@link SpecCatalog}. It refuses them until the gateway has started. */
@Singleton
public class SpecStore {
  private static final Duration TOPIC_WAIT = Duration.ofSeconds(2);

  private final Topics topics;
  private final ResourceCache cache;
  private final CompletableFuture<Opened> opened = new CompletableFuture<>();

  private record Opened(Store store, String installationId) {}

  SpecStore(KafkaClients kafka, ResourceCache cache) {
    this.cache = cache;
    this.topics = kafka.topics();
  }

  /** Runs {@code first}, and allows other transactions once that has committed. */
  public void open(Store store, Consumer<SpecCatalog> first) {
    transact(store, returningNothing(first));
    opened.complete(new Opened(store, store.claimInstallation(false)));
  }

  public <T> T transact(Function<SpecCatalog, T> work) {
    return transact(opened().store(), work);
  }

  /**
   * For a write that is confirmed to a client. It waits until the topic has the write too, since a
   * database failover loses the last commits. If Kafka is down, it returns after a short wait.
   */
  public <T> T accept(Function<SpecCatalog, T> work) {
    Map<ResourceKey, Long> published = new HashMap<>();
    T result =
        transact(
            catalog -> {
              T answer = work.apply(catalog);
              published.putAll(catalog.published());
              return answer;
            });
    cache.awaitDesired(published, TOPIC_WAIT);
    return result;
  }

  public void write(Consumer<SpecCatalog> work) {
    transact(returningNothing(work));
  }

  /** A random id that no topic holds, so it can serve as a salt. */
  public String installationId() {
    return opened().installationId();
  }

  /** Refuses with 503 until the gateway has started, and so has caught up with the topics. */
  public void requireOpen() {
    var unused = opened();
  }

  /** Blocks until the store is open. Kafka consumers wait, where a route would answer 503. */
  public void awaitOpen() {
    Threads.resultOf(opened, Duration.ofDays(3650), "the gateway's start");
  }

  private <T> T transact(Store store, Function<SpecCatalog, T> work) {
    return store.transact(
        transaction -> {
          SpecCatalog catalog = new SpecCatalog(transaction, topics);
          T result = work.apply(catalog);
          catalog.flush();
          return result;
        });
  }

  private static Function<SpecCatalog, Boolean> returningNothing(Consumer<SpecCatalog> work) {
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
