package dev.slipway.model;

import java.util.Set;

/**
 * What a resource asks of the person on call, most urgent first. Lists, the console and Notifiers
 * all judge by this.
 */
public enum Attention {
  /** Something went wrong, and waiting is unlikely to mend it. */
  FAILED,
  /** A plan or a paused canary waits for a person. */
  HELD,
  /** Not Ready yet: it is under way, or waits for something else. */
  WAITING,
  SUSPENDED,
  /** Ready, or a Rollout that has ended: the resource that it rolled out shows what is left. */
  NONE;

  private static final Set<String> FAILED_PHASES = Set.of("Error", "Failed", "Degraded");

  public static Attention of(Resource resource) {
    Status status = resource.status();
    if (status.condition("Suspended").filter(Condition::holds).isPresent()) {
      return SUSPENDED;
    }
    if (resource.kind().equals("Rollout") && status.details().hasNonNull("outcome")) {
      return NONE;
    }
    if (!resource.observed()) {
      return WAITING;
    }
    if (status.held() != null || status.phase().equals("Paused")) {
      return HELD;
    }
    if (resource.ready()) {
      return NONE;
    }
    return FAILED_PHASES.contains(status.phase()) ? FAILED : WAITING;
  }
}
