package dev.slipway.reconciler.hooks;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Durations;
import dev.slipway.reconciler.status.Phases;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a report says of hooks.
 *
 * @param pending the pre-sync or post-sync hook that the sync waits for
 * @param aftermath the on-failure hook that has not succeeded
 */
public record HookReports(
    String application,
    Hooks.@Nullable Pending pending,
    Hooks.@Nullable Pending aftermath,
    Duration timeout) {

  /** Whether the sync waits for a hook whose write needs approval. */
  public boolean held() {
    return pending != null && pending.why() == Hooks.Why.HELD;
  }

  /** Empty if the hook only waits for something else, which then has more to say. */
  public Optional<Report> report() {
    if (pending == null) {
      return Optional.empty();
    }
    String hook = pending.describe();
    String look = "Look at it with kubectl describe and kubectl logs. ";
    return switch (pending.why()) {
      case NOT_ITS_TURN -> Optional.empty();
      case HELD ->
          Optional.of(
              Report.waiting(
                  Phases.SYNCING,
                  "WaitingForHook",
                  hook + " is approved",
                  "Nothing; it runs next."));
      case NOT_STARTED ->
          Optional.of(
              Report.retrying(
                  Phases.FAILED,
                  "HookNotStarted",
                  hook + " cannot start: " + pending.detail(),
                  "Remove the cause; the hook is tried again."));
      case FAILED ->
          Optional.of(
              Report.waiting(
                  Phases.FAILED,
                  "HookFailed",
                  hook + " failed: " + pending.detail(),
                  look + "Push a fix, or run it again: slipway sync application " + application));
      case RUNNING ->
          Optional.of(
              pending.failed()
                  ? Report.waiting(
                      Phases.FAILED,
                      "HookTimedOut",
                      hook
                          + " did not finish within "
                          + Durations.format(timeout)
                          + ": "
                          + pending.detail(),
                      look + "The sync goes on if it succeeds, and a new commit takes over.")
                  : Report.waiting(
                          Phases.SYNCING,
                          "WaitingForHook",
                          hook + " has not finished: " + pending.detail(),
                          look + "The sync goes on when it succeeds.")
                      .recheckAfter(pending.timeLeft().plusMillis(1)));
    };
  }

  public Report annotate(Report report) {
    if (aftermath == null || aftermath.why() == Hooks.Why.NOT_ITS_TURN) {
      return report;
    }
    Report more =
        report.withCondition(
            "FailureHooks",
            false,
            aftermath.why() == Hooks.Why.RUNNING ? "Running" : "Failed",
            aftermath.describe() + ": " + aftermath.detail());
    return aftermath.why() == Hooks.Why.NOT_STARTED ? more.recheckAfter(Phases.LOOK_AGAIN) : more;
  }
}
