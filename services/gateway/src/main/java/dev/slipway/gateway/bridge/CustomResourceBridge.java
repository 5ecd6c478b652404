package dev.slipway.gateway.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.queue.Requeue;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.queue.WorkQueue;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.trace.Traces;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.process.Backoff;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Applies each change of a custom resource, and writes Slipway's status back to it. Every instance
 * does this. Receipts keep a change from being applied twice, or after a newer one.
 */
@Singleton
public class CustomResourceBridge {
  private static final int THREADS = 4;

  private final SpecStore specs;
  private final ReadModel model;
  private final ResourceCache cache;
  private final BridgeAdmission admission;
  private final Traces traces;
  private final CustomResourceClient client;
  private final WorkQueue<ResourceKey> queue =
      new WorkQueue<>("bridge", THREADS, 1, Backoff.RUNS, this::run);

  CustomResourceBridge(
      SpecStore specs,
      ReadModel model,
      ResourceCache cache,
      BridgeAdmission admission,
      Traces traces,
      ManagementCluster management) {
    this.specs = specs;
    this.model = model;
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
            queue.add(change.key(), change.key().namespace(), Trigger.DEPENDENCY);
          }
        });
    client.start();
  }

  public void stop() {
    client.stop();
    queue.close();
  }

  private Requeue run(ResourceKey key, Set<Trigger> triggers) {
    // Read the receipt first. If it is unchanged later, under the lock, then no other instance has
    // applied a newer version of the custom resource than the one read here.
    Optional<BridgeReceipt> last = specs.transact(catalog -> BridgeReceipts.find(catalog, key));
    Optional<GenericKubernetesResource> object = client.read(key);
    if (object.isEmpty() && last.isPresent()) {
      forget(key, last);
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
                        "gateway", "admit custom resource", null, () -> admit(custom, last)));
    if (receipt.isEmpty()) {
      return new Requeue.Retry();
    }
    JsonNode status =
        new CustomResourceStatus(custom, receipt.get(), Instant.now())
            .status(model.find(key).map(model::withStatus));
    boolean shown =
        Json.same(status, custom.status()) || client.writeStatus(key, object.get(), status);
    return shown && receipt.get().isFinalFor(custom) ? new Requeue.Idle() : new Requeue.Retry();
  }

  /** Deletes the receipt of a custom resource that is gone, unless it has changed meanwhile. */
  private void forget(ResourceKey key, Optional<BridgeReceipt> last) {
    specs.write(
        catalog -> {
          catalog.lock(List.of(key));
          if (BridgeReceipts.find(catalog, key).equals(last)) {
            BridgeReceipts.delete(catalog, key);
          }
        });
  }

  /** Guards against applying a custom resource that was deleted, with its receipt, meanwhile. */
  private boolean stillExists(CustomResource custom) {
    return client
        .read(custom.key())
        .filter(now -> now.getMetadata().getUid().equals(custom.uid()))
        .isPresent();
  }

  /** Empty if another instance was faster. */
  private Optional<BridgeReceipt> admit(CustomResource custom, Optional<BridgeReceipt> last) {
    return specs.transact(
        catalog -> {
          catalog.lock(List.of(custom.key()));
          return BridgeReceipts.find(catalog, custom.key()).equals(last)
                  && (last.isPresent() || stillExists(custom))
              ? Optional.of(admission.admit(catalog, custom, last))
              : Optional.empty();
        });
  }
}
