package dev.slipway.reconciler.sync;

import dev.slipway.common.kube.Access;
import dev.slipway.reconciler.cluster.ApiFailure;
import dev.slipway.reconciler.cluster.ClusterView;
import dev.slipway.reconciler.cluster.ClusterViews;
import dev.slipway.reconciler.cluster.Owner;
import dev.slipway.reconciler.cluster.Subscriptions;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What the steps of one run share. */
final class Pass {
  final RunContext context;
  final Owner owner;
  final Inventory inventory;
  final ClusterView view;
  final Subscriptions kinds;
  private final ClusterViews views;

  Pass(
      RunContext context,
      Owner owner,
      Inventory inventory,
      ClusterViews views,
      Access.Granted access,
      Runnable waker) {
    this.context = context;
    this.owner = owner;
    this.inventory = inventory;
    this.views = views;
    this.view = views.of(access);
    this.kinds = new Subscriptions(view, owner, waker);
  }

  /**
   * Makes a call for each item, side by side. A call that fails is that item's failure; once the
   * cluster is lost or the run is superseded, no further call starts.
   *
   * @throws ApiFailure if the cluster was lost
   * @throws Superseded if calls were left out for a newer generation
   */
  <T> void callEach(List<T> items, Consumer<T> call, BiConsumer<T, ApiFailure> onFailure) {
    AtomicReference<RuntimeException> stop = new AtomicReference<>();
    views.sideBySide(
        items,
        item -> {
          if (context.superseded()) {
            stop.compareAndSet(null, new Superseded());
          }
          if (stop.get() != null) {
            return;
          }
          try {
            call.accept(item);
          } catch (ApiFailure failure) {
            onFailure.accept(item, failure);
            if (failure.concernsWholeCluster()) {
              stop.compareAndSet(null, failure);
            }
          }
        });
    RuntimeException cause = stop.get();
    if (cause != null) {
      throw cause;
    }
  }

  /** The Application has changed, or is in other hands. */
  static final class Superseded extends RuntimeException {}
}
