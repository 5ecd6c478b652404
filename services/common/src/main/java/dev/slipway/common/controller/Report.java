package dev.slipway.common.controller;

import dev.slipway.common.queue.Requeue;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Condition;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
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
    String phase,
    List<Fact> facts,
    @Nullable Object details,
    @Nullable HeldPlan held,
    Requeue next) {

  /** A condition without its time, which the chassis keeps. */
  public record Fact(
      String type, boolean holds, String reason, String message, @Nullable String advice) {
    public static Fact of(String type, boolean holds, Obstacle obstacle) {
      String advice = obstacle.advice();
      return new Fact(
          type, holds, obstacle.reason(), obstacle.message(), advice.isEmpty() ? null : advice);
    }
  }

  public static Report ready(String phase, String message) {
    return of(
        phase,
        Fact.of(Condition.READY, true, CommonReason.READY.because(message)),
        new Requeue.Idle());
  }

  /** Not Ready, and nothing to do until something changes. */
  public static Report waiting(String phase, Obstacle obstacle) {
    return of(phase, Fact.of(Condition.READY, false, obstacle), new Requeue.Idle());
  }

  /** Not Ready, and worth another try after a back-off. */
  public static Report retrying(String phase, Obstacle obstacle) {
    return of(phase, Fact.of(Condition.READY, false, obstacle), new Requeue.Retry());
  }

  /** The clean-up is complete, and the resource may go. */
  public static Report deleted() {
    return of(
        Status.DELETED,
        Fact.of(Condition.READY, false, CommonReason.DELETED.because("The clean-up is complete")),
        new Requeue.Idle());
  }

  public Report withDetails(Object newDetails) {
    return new Report(phase, facts, newDetails, held, next);
  }

  /** Adds a condition beside Ready. Advice is shown with Ready alone. */
  public Report withCondition(String type, boolean holds, Obstacle why) {
    List<Fact> more = new ArrayList<>(facts);
    more.add(new Fact(type, holds, why.reason(), why.message(), null));
    return new Report(phase, List.copyOf(more), details, held, next);
  }

  /** Shows a plan for approval; see {@link Run#approved}. */
  public Report holding(HeldPlan plan) {
    return new Report(phase, facts, details, plan, next);
  }

  /** Runs again after this delay at the latest. A report that is retrying keeps its back-off. */
  public Report recheckAfter(Duration delay) {
    boolean sooner =
        next instanceof Requeue.Idle
            || (next instanceof Requeue.After after && delay.compareTo(after.delay()) < 0);
    return sooner ? new Report(phase, facts, details, held, new Requeue.After(delay)) : this;
  }

  /** Runs again after this delay at the latest, whatever the back-off: there is news to ask for. */
  public Report pollAfter(Duration delay) {
    return next instanceof Requeue.Retry
        ? new Report(phase, facts, details, held, new Requeue.Retry(delay))
        : recheckAfter(delay);
  }

  public Fact readiness() {
    return facts.get(0);
  }

  private static Report of(String phase, Fact readiness, Requeue next) {
    return new Report(phase, List.of(readiness), null, null, next);
  }
}
