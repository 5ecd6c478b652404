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
 * Takes each change of a custom resource in, and writes Slipway's status back. Every instance does
 * this; the receipts keep them from carrying a change out twice, or an older one after a newer.
 */
@Singleton
public class Bridge {
  private static final int THREADS = 4;

  private final SpecStore specs;
  private final ReadModel model;
  private final ResourceCache tables;
  private final BridgeAdmission admission;
  private final Traces traces;
  private final CustomResources customs;
  private final WorkQueue<ResourceKey> queue =
      new WorkQueue<>("bridge", THREADS, 1, Backoff.RUNS, this::run);

  Bridge(
      SpecStore specs,
      ReadModel model,
      ResourceCache tables,
      BridgeAdmission admission,
      Traces traces,
      ManagementCluster management) {
    this.specs = specs;
    this.model = model;
    this.tables = tables;
    this.admission = admission;
    this.traces = traces;
    this.customs =
        new CustomResources(
            management.client(), key -> queue.add(key, key.namespace(), Trigger.SPEC));
  }

  public void start() {
    tables.subscribe(
        change -> {
          if (customs.has(change.key())) {
            queue.add(change.key(), change.key().namespace(), Trigger.DEPENDENCY);
          }
        });
    customs.start();
  }

  public void stop() {
    customs.stop();
    queue.close();
  }

  private Requeue run(ResourceKey key, Set<Trigger> triggers) {
    // In this order: if the receipt is still the same under the lock, no newer change was taken.
    Optional<Receipt> last = specs.transact(catalog -> ReceiptTable.find(catalog, key));
    Optional<GenericKubernetesResource> object = customs.read(key);
    if (object.isEmpty() && last.isPresent()) {
      forget(key, last);
    }
    if (object.isEmpty() || object.get().isMarkedForDeletion()) {
      return new Requeue.Idle();
    }
    CustomResource custom = CustomResource.of(key.kind(), object.get());
    Optional<Receipt> receipt =
        last.filter(earlier -> earlier.settles(custom))
            .or(
                () ->
                    traces.within(
                        "gateway", "admit custom resource", null, () -> admit(custom, last)));
    if (receipt.isEmpty()) {
      return new Requeue.Retry();
    }
    JsonNode status =
        new Mirror(custom, receipt.get(), Instant.now())
            .status(model.find(key).map(model::withStatus));
    boolean shown =
        Json.same(status, custom.status()) || customs.writeStatus(key, object.get(), status);
    return shown && receipt.get().settles(custom) ? new Requeue.Idle() : new Requeue.Retry();
  }

  /** A later custom resource of the name has another uid, and no use for this receipt. */
  private void forget(ResourceKey key, Optional<Receipt> last) {
    specs.write(
        catalog -> {
          catalog.lock(List.of(key));
          if (ReceiptTable.find(catalog, key).equals(last)) {
            ReceiptTable.delete(catalog, key);
          }
        });
  }

  /** A missing receipt may also have come and gone with its custom resource since that was read. */
  private boolean stillExists(CustomResource custom) {
    return customs
        .read(custom.key())
        .filter(now -> now.getMetadata().getUid().equals(custom.uid()))
        .isPresent();
  }

  /** Empty if another instance was faster. */
  private Optional<Receipt> admit(CustomResource custom, Optional<Receipt> last) {
    return specs.transact(
        catalog -> {
          catalog.lock(List.of(custom.key()));
          return ReceiptTable.find(catalog, custom.key()).equals(last)
                  && (last.isPresent() || stillExists(custom))
              ? Optional.of(admission.admit(catalog, custom, last))
              : Optional.empty();
        });
  }
}
