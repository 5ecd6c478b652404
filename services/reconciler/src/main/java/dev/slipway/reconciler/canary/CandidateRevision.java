package dev.slipway.reconciler.canary;

import static java.util.Objects.requireNonNull;

import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.reconciler.canary.model.CanaryManifests;
import dev.slipway.reconciler.canary.model.CanaryNames;
import dev.slipway.reconciler.canary.model.CanaryRoute;
import dev.slipway.reconciler.canary.model.RevisionDiff;
import dev.slipway.reconciler.plan.PlanCache;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.status.CanaryReason;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A revision that may replace the stable one. It is computed once, and kept while its inputs are
 * the same.
 *
 * @param added the objects that it adds, which are applied with its canary
 */
public record CandidateRevision(
    RevisionDiff diff, CanaryManifests manifests, List<Item> added, Inputs inputs) {
  /** Plans are compared by identity, which {@link PlanCache} keeps stable. */
  public record Inputs(
      SyncPlan stable,
      SyncPlan head,
      CanaryNames names,
      @Nullable String httpRoute,
      String targetNamespace,
      List<ApplicationSpec.IgnoreDifference> ignored) {
    public static Inputs of(
        SyncPlan stable, SyncPlan head, CanaryNames names, ApplicationSpec spec) {
      return new Inputs(
          stable,
          head,
          names,
          requireNonNull(spec.promotion()).httpRoute(),
          spec.targetNamespace(),
          spec.ignoreDifferences());
    }

    Optional<Item> routeIn(SyncPlan plan) {
      return Optional.ofNullable(httpRoute)
          .flatMap(name -> CanaryRoute.in(plan, name, targetNamespace));
    }
  }

  public static CandidateRevision of(Inputs inputs, Inventory inventory, ClusterView view) {
    RevisionDiff diff = RevisionDiff.of(inputs.stable(), inputs.head(), inputs.ignored());
    List<Item> added =
        diff.needsCanary()
            ? diff.added().stream()
                .filter(item -> inventory.find(item.id()) != null || !exists(item, view))
                .toList()
            : List.of();
    return new CandidateRevision(
        diff,
        new CanaryManifests(diff, inputs.names(), inputs.routeIn(inputs.stable()).orElse(null)),
        added,
        inputs);
  }

  /** Why its canary cannot start, if it cannot. */
  public Optional<Obstacle> fault() {
    if (inputs.httpRoute() != null
        && inputs.routeIn(inputs.stable()).or(() -> inputs.routeIn(inputs.head())).isEmpty()) {
      return Optional.of(
          CanaryReason.ROUTE_NOT_FOUND.because(
              "spec.promotion.httpRoute names "
                  + inputs.httpRoute()
                  + ", and the source declares no such HTTPRoute"));
    }
    return diff.changed().size() > RolloutSpec.MOST_TARGETS
        ? Optional.of(
            CanaryReason.TOO_MANY_CANARIES.because(
                "The revision changes %s Deployments, and one Rollout takes at most %s"
                    .formatted(diff.changed().size(), RolloutSpec.MOST_TARGETS)))
        : Optional.empty();
  }

  /**
   * An object that already exists is not adopted before the promotion, or a rollback would delete
   * it.
   */
  private static boolean exists(Item item, ClusterView view) {
    try {
      return view.typeOf(item.manifest().apiVersion(), item.id().kind())
          .flatMap(type -> view.api().find(type.path(item.id())))
          .isPresent();
    } catch (ApiFailure failure) {
      if (failure.forbidden()) {
        return true;
      }
      throw failure;
    }
  }
}
