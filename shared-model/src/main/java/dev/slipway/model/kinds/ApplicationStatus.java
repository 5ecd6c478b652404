package dev.slipway.model.kinds;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which revision an Application is at, and how its objects fare.
 *
 * @param history the last revisions that were applied in full, newest first
 */
public record ApplicationStatus(
    @Nullable String revision,
    @Nullable SyncState sync,
    @Nullable HealthState health,
    List<Synced> history) {

  /** A revision, and when and why it was applied. */
  public record Synced(String revision, Instant syncedAt, String trigger) {}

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
    @JsonProperty("Progressing")
    PROGRESSING,
    @JsonProperty("Missing")
    MISSING,
    @JsonProperty("Degraded")
    DEGRADED
  }
}
