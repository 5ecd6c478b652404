package dev.slipway.common.loop;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Report.Fact;
import dev.slipway.model.Action;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationStatus;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Makes a status of what a run found. */
public final class StatusFactory {
  static final String OUTDATED = "Outdated";
  static final String CHILDREN_ACCEPTED = "ChildrenAccepted";
  private static final int LONGEST_MESSAGE = 4096;

  private StatusFactory() {}

  /**
   * The refusals are those of children that the run still asks for. They take Ready's place, as the
   * cause of its wait.
   */
  static Status of(
      Desired desired,
      @Nullable Status last,
      Report report,
      Map<String, String> refusals,
      PendingActions actions,
      Instant now) {
    List<Fact> facts = new ArrayList<>(report.facts());
    if (!refusals.isEmpty()) {
      String message =
          new TreeMap<>(refusals)
              .entrySet().stream()
                  .map(refusal -> refusal.getKey() + " was refused: " + refusal.getValue())
                  .collect(joining("; "));
      Obstacle refused = CommonReason.CHILD_REFUSED.because(message);
      facts.set(0, Fact.of(Condition.READY, false, refused));
      facts.add(Fact.of(CHILDREN_ACCEPTED, false, refused));
    }
    return of(
        desired.metadata().generation(),
        last,
        new Report(report.phase(), facts, report.details(), report.held(), report.next()),
        actions.acknowledgements(),
        now);
  }

  public static Status of(
      long generation,
      @Nullable Status last,
      Report report,
      List<Action.Acknowledgement> acknowledgements,
      Instant now) {
    Object reported = report.details();
    ObjectNode details =
        reported != null
            ? (ObjectNode) Json.tree(reported)
            : last != null ? last.details().deepCopy() : Json.object();
    return new Status(
        generation,
        report.phase(),
        report.facts().stream().map(fact -> condition(fact, last, now)).toList(),
        report.held(),
        acknowledgements,
        details);
  }

  /**
   * Nobody looks at a suspended resource, so what was Ready is now not known to be. The details
   * stay, since others go by them: a suspended Machine must not be healed.
   */
  static Status suspended(
      Desired desired, @Nullable Status last, PendingActions actions, Instant now) {
    Status base = last != null ? last : Resource.of(desired, null).status();
    String message =
        desired.metadata().deleting()
            ? "The deletion waits, because the resource is suspended"
            : "Slipway does not act on it while it is suspended";
    Obstacle suspended =
        CommonReason.SUSPENDED.because(
            message, desired.kind().toLowerCase(Locale.ROOT), desired.metadata().name());
    boolean wasReady =
        base.observedGeneration() == desired.metadata().generation()
            && base.condition(Condition.READY)
                .filter(earlier -> earlier.status() != Condition.Truth.FALSE)
                .isPresent();
    Condition.Truth ready = wasReady ? Condition.Truth.UNKNOWN : Condition.Truth.FALSE;
    List<Condition> conditions = new ArrayList<>();
    for (Condition condition : base.conditions()) {
      if (condition.type().equals(Condition.READY)) {
        conditions.add(condition(Fact.of(Condition.READY, false, suspended), ready, last, now));
      } else if (!List.of(Status.SUSPENDED, OUTDATED).contains(condition.type())) {
        conditions.add(condition);
      }
    }
    conditions.add(condition(Fact.of(Status.SUSPENDED, true, suspended), last, now));
    ObjectNode details = base.details().deepCopy();
    if (desired.kind().equals(Kinds.APPLICATION.name())) {
      ApplicationStatus.markUnwatched(details);
    }
    return new Status(
        base.observedGeneration(),
        Status.SUSPENDED,
        conditions,
        base.held(),
        actions.acknowledgements(),
        details);
  }

  /** Ready stays as it was: a Machine that lost it here would be healed for no fault of its own. */
  static Status outdated(Status last, ResourceKey awaited, Instant now) {
    Fact wait =
        Fact.of(
            OUTDATED,
            true,
            CommonReason.STALE_RECORD.because(
                "Slipway does not act on it until "
                    + awaited
                    + " is published again, since Kafka has only an older record than was acted on"));
    List<Condition> conditions = new ArrayList<>(last.conditions());
    conditions.removeIf(condition -> condition.type().equals(OUTDATED));
    conditions.add(condition(wait, last, now));
    return new Status(
        last.observedGeneration(),
        last.phase(),
        conditions,
        last.held(),
        last.acknowledgedActions(),
        last.details());
  }

  /**
   * What stands for a run that threw. A held plan stays, so that its approval is not lost to a
   * passing fault.
   */
  static Report error(Desired desired, @Nullable Status last, String fault) {
    String phase = desired.metadata().deleting() ? Status.DELETING : "Error";
    Report report = Report.retrying(phase, CommonReason.ERROR.because(fault));
    HeldPlan held = last == null ? null : last.held();
    return held == null ? report : report.holding(held);
  }

  private static Condition condition(Fact fact, @Nullable Status last, Instant now) {
    return condition(fact, fact.holds() ? Condition.Truth.TRUE : Condition.Truth.FALSE, last, now);
  }

  private static Condition condition(
      Fact fact, Condition.Truth truth, @Nullable Status last, Instant now) {
    Instant since =
        Optional.ofNullable(last)
            .flatMap(status -> status.condition(fact.type()))
            .filter(earlier -> earlier.status() == truth && earlier.reason().equals(fact.reason()))
            .map(Condition::lastTransitionTime)
            .orElse(now.truncatedTo(ChronoUnit.SECONDS));
    String message = Excerpts.text(fact.message(), LONGEST_MESSAGE);
    return new Condition(fact.type(), truth, fact.reason(), message, fact.advice(), since);
  }
}
