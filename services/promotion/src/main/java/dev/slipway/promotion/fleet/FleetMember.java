package dev.slipway.promotion.fleet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.apply.Outcome;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a Fleet remembers of one cluster.
 *
 * @param inputs oldest first
 * @param release the one that it has been given; 0 for none
 * @param stored every child has been seen as the release asks. They are not compared again, so that
 *     an upgrade of Slipway rewrites none.
 * @param since when it was given the release, or first was healthy on it
 * @param turn rises with each cluster that is given a release, and is equal for those given one
 *     together
 * @param troubled it had failed already before this release
 * @param raised its versions were raised for this release
 * @param unreported a change that no result has told of yet
 */
@RecordBuilder
record FleetMember(
    List<Inputs> inputs,
    int release,
    Step step,
    boolean stored,
    Instant since,
    long turn,
    boolean rollback,
    boolean troubled,
    boolean raised,
    @Nullable Instant erringSince,
    Outcome.@Nullable Change unreported)
    implements FleetMemberBuilder.With {

  /** The cluster's labels and values, as they were frozen for this release and the later ones. */
  record Inputs(int from, Map<String, String> labels, ObjectNode values) {
    boolean sameAs(FleetCluster cluster) {
      return labels.equals(cluster.labels()) && values.equals(cluster.values());
    }
  }

  /** How far it has come with its release. */
  enum Step {
    GIVEN,
    /** The cluster has answered since, so if it falls silent now, the release may be the cause. */
    STARTED,
    /** It has been healthy on the release. */
    PROVEN
  }

  static FleetMember of(FleetCluster cluster, Instant now) {
    return FleetMemberBuilder.builder()
        .inputs(List.of(cluster.inputsFrom(0)))
        .step(Step.GIVEN)
        .since(now)
        .build();
  }

  Inputs inputsOf(int number) {
    return inputs.stream()
        .filter(each -> each.from() <= number)
        .reduce((earlier, later) -> later)
        .orElse(inputs.get(0));
  }

  boolean proven() {
    return step == Step.PROVEN;
  }
}
