package dev.slipway.model.kinds.promotion;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.refs.ClusterRef;
import dev.slipway.model.kinds.refs.InCluster;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to move a subject, an Application, a MachinePool or a Fleet's stage, to a revision.
 *
 * <p>The subject's owner writes this spec, moves the traffic, and reports what it sees as a {@link
 * RolloutObservation} in the subject's status. The promotion service writes only the {@link
 * RolloutStatus}:
 *
 * <ol>
 *   <li>The owner asks for the Rollout as an owned child, with {@link #SUBJECT_LABEL} and a name of
 *       its own for each attempt.
 *   <li>The status names a step and its traffic in {@link RolloutStatus#wanted}. Until then the
 *       canary gets none.
 *   <li>Once that traffic is in place and the canary is ready, the owner reports that step as
 *       {@link CanaryState#reached}. Only then do the step's clock and windows start. It does so
 *       for every step, also for one whose traffic is that of the step before.
 *   <li>That repeats until the status has an {@link RolloutStatus#outcome}. The owner then makes
 *       the canary's revision stable, or returns to the stable one.
 *   <li>The owner clears {@link CanaryState#serves} once stable runs the revision. If stable never
 *       does, it sets {@link #ended}, which overrules a pass.
 * </ol>
 *
 * <p>The owner may end the attempt itself with {@link #ended}, and need not wait for the answer. It
 * must do so when a step cannot be reached in time: the policy's deadline covers only steps that
 * were. It remembers a rejected revision, and makes a new attempt at it only when the subject gets
 * the action {@code retry}. {@code promote}, {@code abort} and {@code approve} go to the Rollout.
 * The owner deletes the Rollouts that it no longer wants to show.
 *
 * @param clusterRef the subject's cluster, or a Fleet's own name
 * @param targets what is judged; the owner may change them as members come and go
 * @param stage only for a Fleet; it takes the place of the policy's steps
 */
@RecordBuilder
public record RolloutSpec(
    @SetOnce String clusterRef,
    @SetOnce Subject subject,
    @SetOnce String policyRef,
    String stableRevision,
    @SetOnce String canaryRevision,
    List<Target> targets,
    @Nullable Ended ended,
    @Nullable Stage stage)
    implements InCluster, RolloutSpecBuilder.With {
  /** Its value is the subject's name. */
  public static final String SUBJECT_LABEL = "slipway.dev/subject";

  public static final int MOST_TARGETS = 500;

  /**
   * A Fleet's stage. While the release spreads it can only fail. It can pass once it is complete.
   *
   * @param complete all clusters that are to be judged are among the targets
   */
  public record Stage(String name, Duration duration, boolean complete) {
    public List<PromotionPolicySpec.Step> steps() {
      return List.of(
          new PromotionPolicySpec.Step(100, false, false, null),
          new PromotionPolicySpec.Step(100, false, false, duration));
    }
  }

  /** A resource of the Rollout's namespace. */
  public record Subject(String kind, String name) {}

  /**
   * A Deployment that has a canary, a pool, or a Fleet.
   *
   * @param namespace for {@code ${namespace}}: the Deployment's, in the workload cluster; none for
   *     a pool
   * @param name for {@code ${name}}: the stable Deployment's or the pool's
   */
  public record Target(@Nullable String namespace, String name, Members canary, Members stable) {}

  /**
   * One track of a target. A query whose variable has no value here gets no reading.
   *
   * @param pods for {@code ${pods}}: regular expressions (RE2) for whole Pod names, which must not
   *     match the other track's; see {@link QueryTemplate#literal}
   * @param nodes for {@code ${nodes}}: Node names, as they are
   * @param clusters for {@code ${clusters}}: the names of a Fleet's clusters
   */
  public record Members(List<String> pods, List<String> nodes, List<String> clusters) {
    public Members(List<String> pods, List<String> nodes) {
      this(pods, nodes, List.of());
    }
  }

  /** The owner has given up on this attempt, and says why. */
  public record Ended(Cause cause, String message) {}

  /** Why an owner ends an attempt. */
  public enum Cause {
    /** The canary did not get ready, or cannot be run. The Rollout becomes RolledBack. */
    @JsonProperty("Failed")
    FAILED,
    /** Another revision is wanted now. The Rollout becomes Superseded. */
    @JsonProperty("Superseded")
    SUPERSEDED
  }

  @Override
  public Optional<String> cluster(String resourceName) {
    return stage == null ? Optional.of(clusterRef) : Optional.empty();
  }

  @Override
  public void check(Field spec) {
    ClusterRef.parse(clusterRef).check(spec.at("clusterRef"));
    Formats.name(subject.name(), spec.at("subject").at("name"));
    Formats.name(policyRef, spec.at("policyRef"));
    spec.at("targets").require(targets.size() <= MOST_TARGETS, "takes at most " + MOST_TARGETS);
  }
}
