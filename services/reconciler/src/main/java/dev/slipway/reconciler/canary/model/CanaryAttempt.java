package dev.slipway.reconciler.canary.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.reconciler.plan.SyncPlan;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One try at promoting a revision: a Rollout, and the canaries that it judges.
 *
 * @param replaced once it has passed, the revision to go back to if stable cannot run this one
 */
@RecordBuilder
public record CanaryAttempt(
    CanaryNames names,
    SourceRevision revision,
    String stableRevision,
    ApplicationSpec.Promotion settings,
    List<StableDeployment> workloads,
    @Nullable CanaryRoute route,
    @JsonProperty("course") AttemptProgress progress,
    @Nullable SourceRevision replaced)
    implements CanaryAttemptBuilder.With {

  /**
   * Takes the promoted revision's replica counts, which stable must reach before the canary is
   * removed.
   */
  public CanaryAttempt sizedBy(SyncPlan promoted) {
    return withWorkloads(workloads.stream().map(each -> each.sizedBy(promoted)).toList());
  }

  /** What the promotion service is asked to judge. */
  public RolloutSpec rollout(String cluster) {
    // Under a mirror only the canaries behind the route have Pods to judge.
    boolean mirrored = progress.wanted() != null && progress.wanted().shadow();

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
        progress.ended(),
        null);
  }

  /** What the Application's status tells the promotion service. */
  public RolloutObservation observation(String cluster) {
    boolean serves = progress.phase() != AttemptProgress.Phase.WITHDRAWING;
    return RolloutObservation.of(
        names.rollout(),
        rollout(cluster),
        new CanaryState(progress.reached(), serves ? progress.waitingFor() : null, serves));
  }

  private RolloutSpec.Target target(StableDeployment workload) {
    ObjectId id = workload.id();
    return new RolloutSpec.Target(id.namespace(), id.name(), podsOf(names.copyOf(id)), podsOf(id));
  }

  private static RolloutSpec.Members podsOf(ObjectId deployment) {
    return new RolloutSpec.Members(List.of(CanaryNames.podsOf(deployment.name())), List.of());
  }
}
