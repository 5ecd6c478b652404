package dev.slipway.cli.printer;

import dev.slipway.model.Condition;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a resource waits for, since when, and what a person can do about it.
 *
 * @param reason that of the Ready condition; empty if the service has not reported one
 */
public record NotReadyCause(
    String reason, String what, @Nullable Instant since, @Nullable String advice) {
  /** For a resource that is not Ready. What was said of an earlier generation does not count. */
  public static NotReadyCause of(Resource resource) {
    Condition suspended =
        resource.status().condition(Status.SUSPENDED).filter(Condition::holds).orElse(null);
    if (suspended != null) {
      return of(suspended);
    }
    Metadata metadata = resource.metadata();
    long observed = resource.status().observedGeneration();
    if (observed > 0 && observed < metadata.generation() && !resource.status().suspended()) {
      String change = metadata.deleting() ? "its deletion" : "generation " + metadata.generation();
      return owner(resource, "act on " + change, metadata.deletionTimestamp());
    }
    return resource
        .status()
        .condition(Condition.READY)
        .filter(ready -> !ready.holds())
        .map(NotReadyCause::of)
        .orElseGet(() -> owner(resource, "report", null));
  }

  private static NotReadyCause of(Condition condition) {
    return new NotReadyCause(
        condition.reason(),
        condition.message().isBlank() ? condition.reason() : condition.message(),
        condition.lastTransitionTime(),
        condition.advice());
  }

  /** The service that owns the resource's kind has not done this task yet. */
  public static NotReadyCause owner(Resource resource, String task, @Nullable Instant since) {
    return new NotReadyCause(
        "",
        "Waiting for the service that owns this " + resource.kind() + " to " + task,
        since,
        "If this lasts, check that the service runs and is ready.");
  }
}
