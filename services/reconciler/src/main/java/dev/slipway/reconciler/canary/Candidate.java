package dev.slipway.reconciler.canary;

import static java.util.Objects.requireNonNull;

import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.reconciler.canary.model.Blueprint;
import dev.slipway.reconciler.canary.model.Comparison;
import dev.slipway.reconciler.canary.model.Names;
import dev.slipway.reconciler.canary.model.Route;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.plan.Plans;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.status.Obstacle;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A revision beside the stable one. It is worked out once, and kept while its inputs are the same.
 *
 * @param brought the objects that it adds, which come with its canary
 */
public record Candidate(
    Comparison comparison, Blueprint blueprint, List<Item> brought, Inputs inputs) {
  /** Plans are compared by identity, and {@link Plans} keeps that. */
  public record Inputs(
      Plan stable,
      Plan head,
      Names names,
      @Nullable String httpRoute,
      String targetNamespace,
      List<ApplicationSpec.IgnoreDifference> ignored) {
    public static Inputs of(Plan stable, Plan head, Names names, ApplicationSpec spec) {
      return new Inputs(
          stable,
          head,
          names,
          requireNonNull(spec.promotion()).httpRoute(),
          spec.targetNamespace(),
          spec.ignoreDifferences());
    }

    Optional<Item> routeIn(Plan plan) {
      return Optional.ofNullable(httpRoute).flatMap(name -> Route.in(plan, name, targetNamespace));
    }
  }

  public static Candidate of(Inputs inputs, Inventory inventory, ClusterView view) {
    Comparison comparison = Comparison.of(inputs.stable(), inputs.head(), inputs.ignored());
    List<Item> brought =
        comparison.needsCanary()
            ? comparison.added().stream()
                .filter(item -> inventory.find(item.id()) != null || !exists(item, view))
                .toList()
            : List.of();
    return new Candidate(
        comparison,
        new Blueprint(comparison, inputs.names(), inputs.routeIn(inputs.stable()).orElse(null)),
        brought,
        inputs);
  }

  /** What keeps its canary from starting. */
  public Optional<Obstacle> fault() {
    if (inputs.httpRoute() != null
        && inputs.routeIn(inputs.stable()).or(() -> inputs.routeIn(inputs.head())).isEmpty()) {
      return Optional.of(
          new Obstacle(
              "RouteNotFound",
              "spec.promotion.httpRoute names "
                  + inputs.httpRoute()
                  + ", and the source declares no such HTTPRoute",
              "Add the HTTPRoute to the source, or take the field out to split by replica count."));
    }
    return comparison.changed().size() > RolloutSpec.MOST_TARGETS
        ? Optional.of(
            new Obstacle(
                "TooManyCanaries",
                "The revision changes %s Deployments, and one Rollout takes at most %s"
                    .formatted(comparison.changed().size(), RolloutSpec.MOST_TARGETS),
                "Change fewer at once, or split the Application."))
        : Optional.empty();
  }

  /**
   * One that is there already is not adopted before the promotion, or a rollback would delete it.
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
