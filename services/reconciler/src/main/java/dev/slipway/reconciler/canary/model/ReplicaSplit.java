package dev.slipway.reconciler.canary.model;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.health.Health;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The live replica counts of a Deployment and its canary, and those that a step needs.
 *
 * @param scaledByOthers whether an autoscaler or an {@code ignoreDifferences} rule controls its
 *     replicas
 */
@RecordBuilder
public record ReplicaSplit(
    StableDeployment workload, boolean scaledByOthers, Pods stable, Pods canary)
    implements ReplicaSplitBuilder.With {
  private static final int HALF = 50;
  private static final int ALL = 100;

  /** The replicas and health of one Deployment. */
  public record Pods(String deployment, int wanted, int available, Health health) {
    public static Pods missing(String deployment) {
      return new Pods(
          deployment, 0, 0, new Health(Health.State.PROGRESSING, "it does not exist yet"));
    }

    public static Pods of(JsonNode deployment) {
      return new Pods(
          deployment.at("/metadata/name").asText(),
          deployment.at("/spec/replicas").asInt(1),
          deployment.at("/status/availableReplicas").asInt(),
          Health.of(deployment));
    }

    /** Adds what is wrong with one of its Pods. */
    public Pods withCause(String cause) {
      return new Pods(
          deployment,
          wanted,
          available,
          new Health(health.state(), health.message() + "; " + cause));
    }

    private Optional<String> shortOf(int count) {
      String why = health.healthy() ? "it is being scaled to " + count : health.message();
      return wanted == count && health.healthy()
          ? Optional.empty()
          : Optional.of("Deployment " + deployment + ": " + why);
    }
  }

  /** Whether a step's weight takes Pods away from a stable Deployment that allows it. */
  public static boolean shrinksStable(@Nullable Wanted step) {
    return step != null && step.weight() > HALF;
  }

  /** A canary behind the route keeps the Pods for the traffic that it is still sent. */
  public int canaryReplicas(Wanted step, @Nullable Wanted carried) {
    return Math.max(needs(step), carried != null && workload.routed() ? needs(carried) : 0);
  }

  /**
   * Empty while stable keeps its size. It does so up to a weight of 50, so that a rollback need not
   * wait for Pods.
   */
  public OptionalInt stableReplicas(@Nullable Wanted step) {
    if (step == null || !shrinksStable(step) || !mayShrink()) {
      return OptionalInt.empty();
    }
    int weight = step.weight();
    return OptionalInt.of(
        weight == ALL ? 0 : Math.max(1, Math.round((float) size() * (ALL - weight) / weight)));
  }

  boolean canCarry(Wanted step) {
    return canary.available() >= needs(step);
  }

  boolean isDownAt(Wanted step) {
    return needs(step) > 0 && canary.available() == 0;
  }

  boolean degraded() {
    return canary.health().state() == Health.State.DEGRADED;
  }

  Optional<String> canaryLag(Wanted step, @Nullable Wanted carried) {
    return canary.shortOf(canaryReplicas(step, carried));
  }

  Optional<String> stableLag(Wanted step) {
    OptionalInt count = stableReplicas(step);
    return count.isPresent()
            && (stable.wanted() != count.getAsInt() || stable.available() > count.getAsInt())
        ? Optional.of(
            "Deployment " + stable.deployment() + ": it is being scaled to " + count.getAsInt())
        : Optional.empty();
  }

  /** The share of the traffic that the canary really gets, in percent. */
  double weightAt(@Nullable Wanted carried) {
    if (workload.routed()) {
      return carried == null ? 0 : carried.weight();
    }
    int pods = canary.available() + stable.available();
    return pods == 0 ? 0 : Math.round(1000.0 * canary.available() / pods) / 10.0;
  }

  private int needs(Wanted step) {
    int weight = step.weight();
    if (workload.routed()) {
      return step.shadow() ? size() : (int) Math.ceil((double) size() * weight / ALL);
    }
    if (weight == 0) {
      return 0;
    }
    return weight >= HALF
        ? size()
        : Math.max(1, Math.round((float) size() * weight / (ALL - weight)));
  }

  private int size() {
    if (mayShrink()) {
      return workload.size();
    }
    // An autoscaler shrinks stable as the route takes traffic off it, though the load is the same.
    return Math.max(
        1, workload.routed() ? Math.max(workload.size(), stable.wanted()) : stable.wanted());
  }

  private boolean mayShrink() {
    return workload.shrinks() && !scaledByOthers;
  }
}
