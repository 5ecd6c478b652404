package dev.slipway.model;

import java.util.Set;

/**
 * What a resource asks of the person on call, most urgent first. Lists, the console and Notifiers
 * all judge by this.
 */
public enum Attention {
  /** Something went wrong, and waiting is unlikely to mend it. */
  FAILED,
  /** A plan, a paused canary or a change that is held back waits for a person. */
  HELD,
  /** Not Ready yet: it is under way, or waits for something else. */
  WAITING,
  SUSPENDED,
  /** Ready, or a Rollout that has ended: the resource that it rolled out shows what is left. */
  NONE;

  /** A pool that does not wait for its members is Ready even in these. */
  private static final Set<String> DEGRADED_PHASES = Set.of(Status.DEGRADED, "Healing");

  private static final Set<String> FAILED_PHASES =
      Set.of(Status.FAILED, "Error", "Blocked", "Lost", "Unreachable", "RollingBack", "RolledBack");

  private static final Set<String> HELD_PHASES = Set.of("Paused", "Held", "AwaitingApproval");

  /** Failures that are reported in a phase such as Pending, Provisioning, Held or Deleting. */
  static final Set<String> FAILED_REASONS =
      Set.of(
          "AddressInUse",
          "AddressOutsidePool",
          "AddressPoolExhausted",
          "BootstrapOutcomeUnknown",
          "ChildRefused",
          "ConfigNotTaken",
          "Contested",
          "Error",
          "HealingGaveUp",
          "HelmFailed",
          "HookFailed",
          "HookNotStarted",
          "HookTimedOut",
          "HostDeprovisioned",
          "HostError",
          "HostLost",
          "ManagementClusterUnavailable",
          "Metal3NotInstalled",
          "NamespaceNotLabelled",
          "NicNotFound",
          "NoSpareHost",
          "PruneFailed",
          "RestoreFailed",
          "SeveralBootstrapMachines",
          "StatefulHostFailed",
          "TemplateNeverHealthy",
          "TooManyUnhealthy",
          "UnsupportedKind",
          "VipOutsideSubnet");

  /** Slipway has been told to leave these to a person. */
  static final Set<String> HELD_REASONS =
      Set.of(
          "AwaitingApproval",
          "Drifted",
          "HostPaused",
          "HostSetAside",
          "MembersOutdated",
          "PartlySynced",
          "WaitingForSync");

  /** The cause is with another resource, or time will end the wait, whatever the phase. */
  static final Set<String> WAITING_REASONS =
      Set.of(
          "AwaitingWindow",
          "ClusterUnreachable",
          "DependencyFailed",
          "WaitingForCluster",
          "WaitingForDependency",
          "WaitingForSource");

  public static Attention of(Resource resource) {
    Status status = resource.status();
    String phase = status.phase();
    if (status.suspended()) {
      return SUSPENDED;
    }
    if (resource.kind().equals("Rollout")
        && status.details().hasNonNull("outcome")
        && !phase.equals("Promoting")) {
      return NONE;
    }
    if (!resource.observed()) {
      return WAITING;
    }
    String reason = status.condition(Condition.READY).map(Condition::reason).orElse("");
    if (DEGRADED_PHASES.contains(phase)
        || reason.equals(Status.DEGRADED)
        || status.details().path("health").asText().equals(Status.DEGRADED)) {
      return FAILED;
    }
    if (status.held() != null) {
      return HELD;
    }
    if (resource.ready()) {
      return NONE;
    }
    // A cluster that is itself unreachable is the cause that the others wait for.
    if (WAITING_REASONS.contains(reason) && !phase.equals("Unreachable")) {
      return WAITING;
    }
    if (FAILED_PHASES.contains(phase) || FAILED_REASONS.contains(reason)) {
      return FAILED;
    }
    return HELD_PHASES.contains(phase) || HELD_REASONS.contains(reason) ? HELD : WAITING;
  }
}
