package dev.slipway.model.kinds;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** Which revision an Application is at, and how its objects fare. */
public record ApplicationStatus(
    @Nullable String revision, @Nullable SyncState sync, @Nullable HealthState health) {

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
