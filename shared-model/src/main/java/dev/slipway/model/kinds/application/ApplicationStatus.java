package dev.slipway.model.kinds.application;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which revision an Application is at, and how its objects fare.
 *
 * @param history the last revisions that were applied in full, newest first
 * @param promotion set while a revision is on its way through a canary, or kept back by one
 * @param rollouts what it sees of the canary of each Rollout that still needs to know
 * @param sourceRevision the newest revision of the source, even if it cannot be rendered. It is
 *     left out once the Application is Ready on it, and while the source has not answered
 */
public record ApplicationStatus(
    @Nullable String revision,
    @Nullable SyncState sync,
    @Nullable HealthState health,
    List<Synced> history,
    @Nullable Promotion promotion,
    List<RolloutObservation> rollouts,
    @Nullable String sourceRevision) {

  public ApplicationStatus(
      @Nullable String revision,
      @Nullable SyncState sync,
      @Nullable HealthState health,
      List<Synced> history,
      @Nullable Promotion promotion,
      List<RolloutObservation> rollouts) {
    this(revision, sync, health, history, promotion, rollouts, null);
  }

  /** Takes out of a status, in its JSON form, what holds only while the cluster is watched. */
  public static void markUnwatched(ObjectNode details) {
    details.remove("sync");
    details.set("health", Json.tree(HealthState.UNKNOWN));
  }

  public ApplicationStatus withSourceRevision(@Nullable String newest) {
    return new ApplicationStatus(revision, sync, health, history, promotion, rollouts, newest);
  }

  /**
   * How a revision fares that is not the stable one yet.
   *
   * @param weight the share of the traffic that its canary really gets, in percent
   */
  public record Promotion(
      PromotionStage stage, String revision, @Nullable String rollout, @Nullable Double weight) {}

  /** Where a revision is on its way to being stable. */
  public enum PromotionStage {
    @JsonProperty("Pending")
    PENDING,
    @JsonProperty("Canary")
    CANARY,
    @JsonProperty("Promoting")
    PROMOTING,
    @JsonProperty("Withdrawing")
    WITHDRAWING,
    @JsonProperty("RolledBack")
    ROLLED_BACK
  }

  /**
   * A revision, and when and why it was applied.
   *
   * @param healthy whether all its objects became healthy; left out if that is not known
   */
  public record Synced(
      String revision, Instant syncedAt, String trigger, @Nullable Boolean healthy) {}

  /** Whether the cluster matches the source. */
  public enum SyncState {
    @JsonProperty("Synced")
    SYNCED,
    @JsonProperty("OutOfSync")
    OUT_OF_SYNC
  }

  /** The health of the least healthy object. */
  public enum HealthState {
    @JsonProperty("Healthy")
    HEALTHY,
    @JsonProperty("Suspended")
    SUSPENDED,
    /** Nobody looks, as while the Application is suspended. */
    @JsonProperty("Unknown")
    UNKNOWN,
    @JsonProperty("Progressing")
    PROGRESSING,
    @JsonProperty("Missing")
    MISSING,
    @JsonProperty("Degraded")
    DEGRADED
  }
}
