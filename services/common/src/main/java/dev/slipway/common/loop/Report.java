package dev.slipway.common.loop;

import dev.slipway.common.queue.Next;
import dev.slipway.model.Condition;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run found. The chassis makes the status of it.
 *
 * @param facts the conditions; the first is Ready
 * @param details the kind's own status record; null keeps the last one
 */
public record Report(
    String phase, List<Fact> facts, @Nullable Object details, @Nullable HeldPlan held, Next next) {

  /** A condition without its time, which the chassis keeps. */
  public record Fact(
      String type, boolean holds, String reason, String message, @Nullable String advice) {}

  public static Report ready(String phase, String message) {
    return of(phase, new Fact(Condition.READY, true, "Ready", message, null), new Next.Idle());
  }

  /**
   * Not Ready, and nothing to do until something changes.
   *
   * @param reason one CamelCase word, for programs
   * @param message what is waited for
   * @param advice what a person can do
   */
  public static Report waiting(String phase, String reason, String message, String advice) {
    return of(phase, new Fact(Condition.READY, false, reason, message, advice), new Next.Idle());
  }

  /** Not Ready, and worth another try after a back-off. */
  public static Report retrying(String phase, String reason, String message, String advice) {
    return of(phase, new Fact(Condition.READY, false, reason, message, advice), new Next.Retry());
  }

  /** The clean-up is complete, and the resource may go. */
  public static Report deleted() {
    return of(
        Status.DELETED,
        new Fact(Condition.READY, false, "Deleted", "The clean-up is complete", null),
        new Next.Idle());
  }

  public Report withDetails(Object newDetails) {
    return new Report(phase, facts, newDetails, held, next);
  }

  public Report withCondition(String type, boolean holds, String reason, String message) {
    List<Fact> more = new ArrayList<>(facts);
    more.add(new Fact(type, holds, reason, message, null));
    return new Report(phase, List.copyOf(more), details, held, next);
  }

  /** Shows a plan for approval; see {@link Run#approved}. */
  public Report holding(HeldPlan plan) {
    return new Report(phase, facts, details, plan, next);
  }

  /** Runs again after this delay at the latest. A report that is retrying keeps its back-off. */
  public Report recheckAfter(Duration delay) {
    boolean sooner =
        next instanceof Next.Idle
            || (next instanceof Next.After after && delay.compareTo(after.delay()) < 0);
    return sooner ? new Report(phase, facts, details, held, new Next.After(delay)) : this;
  }

  /** Runs again after this delay at the latest, whatever the back-off: there is news to ask for. */
  public Report pollAfter(Duration delay) {
    return next instanceof Next.Retry
        ? new Report(phase, facts, details, held, new Next.Retry(delay))
        : recheckAfter(delay);
  }

  public Fact readiness() {
    return facts.get(0);
  }

  private static Report of(String phase, Fact readiness, Next next) {
    return new Report(phase, List.of(readiness), null, null, next);
  }
}
