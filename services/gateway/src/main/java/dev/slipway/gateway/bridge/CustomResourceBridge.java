package dev.slipway.gateway.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.queue.Requeue;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.queue.WorkQueue;
import dev.slipway.common.store.GroupCommit;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.trace.Traces;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.process.Backoff;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Applies each change of a custom resource, and writes Slipway's status back to it. Every instance
 * does this. Receipts keep a change from being applied twice, or after a newer one.
 */
@Singleton
public class CustomResourceBridge {
  private static final int THREADS_PER_NAMESPACE = 16;

  /**
   * A status costs the API server as much as a spec, so those that follow one another this closely
   * are written as one.
   */
  private static final Duration SETTLING = Duration.ofMillis(500);

  /** What the database has for a custom resource. */
  private record Stored(Optional<BridgeReceipt> receipt, Optional<Desired> resource) {}

  /** {@code custom} is null if it is gone, and only its receipt is left to delete. */
  private record Change(
      ResourceKey key, @Nullable CustomResource custom, Optional<BridgeReceipt> last) {}

  private final SpecStore specs;

  private final ResourceCache cache;
  private final BridgeAdmission admission;
  private final Traces traces;
  private final CustomResourceClient client;
  private final Set<ResourceKey> settling = ConcurrentHashMap.newKeySet();
  private final WorkQueue<ResourceKey> queue =
      new WorkQueue<>(
          "bridge",
          2 * THREADS_PER_NAMESPACE,
          THREADS_PER_NAMESPACE,
          Backoff.RUNS,
          this::run,
          ResourceKey::namespace);

  // Runs that come together share their transactions.
  private final GroupCommit<ResourceKey, Stored> reads = new GroupCommit<>(this::readAll);
  private final Function<String, GroupCommit<Change, Optional<BridgeReceipt>>> changes =
      GroupCommit.perNamespace((namespace, batch) -> admitAll(batch));

  CustomResourceBridge(
      SpecStore specs,
      ResourceCache cache,
      BridgeAdmission admission,
      Traces traces,
      ManagementCluster management) {
    this.specs = specs;

    this.cache = cache;
    this.admission = admission;
    this.traces = traces;
    this.client =
        new CustomResourceClient(
            management.client(), key -> queue.add(key, key.namespace(), Trigger.SPEC));
  }

  public void start() {
    cache.subscribe(
        change -> {
          if (client.has(change.key())) {
            showSoon(change.key());
          }
        });
    client.start();
  }

  public void stop() {
    client.stop();
    queue.close();
  }

  private void showSoon(ResourceKey key) {
    if (settling.add(key)) {
      CompletableFuture.delayedExecutor(SETTLING.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
          .execute(
              () -> {
                settling.remove(key);
                queue.add(key, key.namespace(), Trigger.DEPENDENCY);
              });
    }
  }

  private Requeue run(ResourceKey key, Set<Trigger> triggers) {
    // Read the receipt first. If it is unchanged later, under the lock, then no other instance has
    // applied a newer version of the custom resource than the one read here.
    Stored stored = reads.submit(key);
    Optional<BridgeReceipt> last = stored.receipt();
    Optional<GenericKubernetesResource> object = client.read(key);
    if (object.isEmpty() && last.isPresent()) {
      admit(new Change(key, null, last));
    }
    if (object.isEmpty() || object.get().isMarkedForDeletion()) {
      return new Requeue.Idle();
    }
    CustomResource custom = CustomResource.of(key.kind(), object.get());
    Optional<BridgeReceipt> receipt =
        last.filter(earlier -> earlier.isFinalFor(custom))
            .or(
                () ->
                    traces.within(
                        "gateway",
                        "admit custom resource",
                        null,
                        () -> admit(new Change(key, custom, last))));
    if (receipt.isEmpty()) {
      return new Requeue.Retry();
    }
    if (!receipt.equals(last) && receipt.get().refusal() == null) {
      showSoon(key);
      return new Requeue.Idle();
    }
    JsonNode status =
        new CustomResourceStatus(custom, receipt.get(), Instant.now())
            .status(stored.resource().map(cache::withStatus));
    boolean shown =
        Json.same(status, custom.status()) || client.writeStatus(key, object.get(), status);
    return shown && receipt.get().isFinalFor(custom) ? new Requeue.Idle() : new Requeue.Retry();
  }

  /** Guards against applying a custom resource that was deleted, with its receipt, meanwhile. */
  private boolean stillExists(CustomResource custom) {
    return client
        .read(custom.key())
        .filter(now -> now.getMetadata().getUid().equals(custom.uid()))
        .isPresent();
  }

  private List<Stored> readAll(List<ResourceKey> keys) {
    return specs.transact(
        catalog -> {
          Map<ResourceKey, BridgeReceipt> receipts = BridgeReceipts.findAll(catalog, keys);
          Map<ResourceKey, Desired> resources = catalog.findAll(keys);
          return keys.stream()
              .map(
                  key ->
                      new Stored(
                          Optional.ofNullable(receipts.get(key)),
                          Optional.ofNullable(resources.get(key))))
              .toList();
        });
  }

  /** Empty if another instance was faster. */
  private Optional<BridgeReceipt> admit(Change change) {
    return changes.apply(change.key().namespace()).submitOrDoAlone(change);
  }

  private List<Optional<BridgeReceipt>> admitAll(List<Change> batch) {
    List<ResourceKey> keys = batch.stream().map(Change::key).toList();
    return specs.transact(
        catalog -> {
          catalog.lock(keys);
          var unused = catalog.findAll(keys);
          Map<ResourceKey, BridgeReceipt> receipts = BridgeReceipts.findAll(catalog, keys);
          return batch.stream()
              .map(
                  change ->
                      Optional.ofNullable(receipts.get(change.key())).equals(change.last())
                          ? carryOut(catalog, change)
                          : Optional.<BridgeReceipt>empty())
              .toList();
        });
  }

  private Optional<BridgeReceipt> carryOut(SpecCatalog catalog, Change change) {
    CustomResource custom = change.custom();
    if (custom == null) {
      BridgeReceipts.delete(catalog, change.key());
      return Optional.empty();
    }
    return change.last().isPresent() || stillExists(custom)
        ? Optional.of(admission.admit(catalog, custom, change.last()))
        : Optional.empty();
  }
}
