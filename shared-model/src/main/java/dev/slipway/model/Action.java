package dev.slipway.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A request to a resource's owner, kept in the desired state until the owner acknowledges its id.
 *
 * @param digest for {@code approve}, the held plan that is approved
 * @param only for {@code sync}, the objects to sync, each as {@code Kind/namespace/name} or {@code
 *     Kind/name}; empty for all
 * @param target for {@code rollback} a revision, for {@code restore} a snapshot, and for {@code
 *     restart} and {@code replace} the name of one member, none for all; for {@code open} a
 *     duration
 * @param requestedBy the caller, as the audit trail names it
 */
public record Action(
    String id,
    Verb verb,
    @Nullable String digest,
    List<String> only,
    @Nullable String target,
    Instant requestedAt,
    @Nullable String requestedBy) {

  private static final int LONGEST_PLAN = 300;

  /** What can be asked. */
  public enum Verb {
    SYNC,
    SUSPEND,
    RESUME,
    APPROVE,
    ROLLBACK,
    RESTORE,
    /** Ends a Rollout as Promoted, whatever steps are left. */
    PROMOTE,
    /** Ends a Rollout as RolledBack. */
    ABORT,
    /** Asks an Application or a MachinePool for a new Rollout of the revision that was rejected. */
    RETRY,
    /** Syncs an Application or an AddonSet with all its charts' generated values made anew. */
    REGENERATE,
    /** Reboots a MachinePool's members, within its update policy. */
    RESTART,
    /** Wipes and replaces a MachinePool's members, within its update policy. */
    REPLACE,
    /** Opens a cluster's maintenance window for a time. The gateway does that itself. */
    OPEN;

    public static Optional<Verb> named(String name) {
      return Arrays.stream(values()).filter(verb -> verb.wireName().equals(name)).findFirst();
    }

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * The owner's answer. An action that was not accepted had no effect, and the message says why.
   *
   * @param requestedBy the caller, as the audit trail names it
   * @param digest for {@code approve}, the plan that was named
   * @param plan the summary of that plan, if it was the one held
   * @param target the revision, snapshot or member that was named
   */
  public record Acknowledgement(
      String id,
      Verb verb,
      boolean accepted,
      @Nullable String message,
      @Nullable Instant answeredAt,
      @Nullable String requestedBy,
      @Nullable String digest,
      @Nullable String plan,
      @Nullable String target) {

    public Acknowledgement refused(String why) {
      return new Acknowledgement(
          id, verb, false, why, answeredAt, requestedBy, digest, plan, target);
    }
  }

  /** The answer that accepts this action, given while that plan is held. */
  public Acknowledgement accept(@Nullable HeldPlan held, Instant now) {
    String plan =
        held != null && held.digest().equals(digest)
            ? Excerpts.text(held.summary(), LONGEST_PLAN)
            : null;
    return new Acknowledgement(
        id,
        verb,
        true,
        null,
        now.truncatedTo(ChronoUnit.SECONDS),
        requestedBy,
        digest,
        plan,
        target);
  }
}
