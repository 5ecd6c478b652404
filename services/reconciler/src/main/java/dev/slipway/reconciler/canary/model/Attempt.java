package dev.slipway.reconciler.canary.model;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.reconciler.plan.Plan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One try at a revision: a Rollout, and the canaries that it judges.
 *
 * @param replaced once it has passed, the revision to go back to if stable cannot run this one
 */
public record Attempt(
    Names names,
    Revision revision,
    String stableRevision,
    ApplicationSpec.Promotion settings,
    List<Workload> workloads,
    @Nullable Route route,
    Course course,
    @Nullable Revision replaced) {
  public Attempt with(Course next) {
    return new Attempt(names, revision, stableRevision, settings, workloads, route, next, replaced);
  }

  public Attempt replacing(@Nullable Revision stable) {
    return new Attempt(names, revision, stableRevision, settings, workloads, route, course, stable);
  }

  /** Stable is to have the promoted revision's replicas before the canary goes. */
  public Attempt sizedBy(Plan promoted) {
    List<Workload> sized = workloads.stream().map(each -> each.sizedBy(promoted)).toList();
    return new Attempt(names, revision, stableRevision, settings, sized, route, course, replaced);
  }

  /** What the promotion service is asked to judge. */
  public RolloutSpec rollout(String cluster) {
    // Under a mirror only the canaries behind the route have Pods to judge.
    boolean mirrored = course.wanted() != null && course.wanted().shadow();

    return new RolloutSpec(
        cluster,
        new RolloutSpec.Subject(Kinds.APPLICATION.name(), names.application()),
        settings.policyRef(),
        stableRevision,
        revision.id(),
        workloads.stream()
            .filter(workload -> workload.routed() || !mirrored)
            .map(this::target)
            .toList(),
        course.ended());
  }

  /** What the Application's status tells the promotion service. */
  public RolloutObservation observation(String cluster) {
    boolean serves = course.phase() != Course.Phase.WITHDRAWING;
    return RolloutObservation.of(
        names.rollout(),
        rollout(cluster),
        new CanaryState(course.reached(), serves ? course.waitingFor() : null, serves));
  }

  private RolloutSpec.Target target(Workload workload) {
    ObjectId id = workload.id();
    return new RolloutSpec.Target(id.namespace(), id.name(), podsOf(names.twin(id)), podsOf(id));
  }

  private static RolloutSpec.Members podsOf(ObjectId deployment) {
    return new RolloutSpec.Members(List.of(Names.podsOf(deployment.name())), List.of());
  }
}
