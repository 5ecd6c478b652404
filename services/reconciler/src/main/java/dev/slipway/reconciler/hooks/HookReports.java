package dev.slipway.reconciler.hooks;

import static dev.slipway.reconciler.status.ApplicationPhases.FAILED;
import static dev.slipway.reconciler.status.ApplicationPhases.RECHECK;
import static dev.slipway.reconciler.status.ApplicationPhases.SYNCING;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Durations;
import dev.slipway.reconciler.status.ApplicationReason;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a report says of hooks.
 *
 * @param pending the pre-sync or post-sync hook that the sync waits for
 * @param onFailureHook the on-failure hook that has not succeeded
 */
public record HookReports(
    String application,
    HookRunner.@Nullable Pending pending,
    HookRunner.@Nullable Pending onFailureHook,
    Duration timeout) {

  /** Whether the sync waits for a hook whose write needs approval. */
  public boolean held() {
    return pending != null && pending.why() == HookRunner.Why.HELD;
  }

  /** Empty if the hook only waits for an earlier step, whose reason is then reported. */
  public Optional<Report> report() {
    return Optional.ofNullable(pending).map(this::reportOn);
  }

  private @Nullable Report reportOn(HookRunner.Pending hook) {
    String name = hook.describe();
    String detail = ": " + hook.detail();
    return switch (hook.why()) {
      case BLOCKED -> null;
      case HELD ->
          Report.waiting(
              SYNCING,
              ApplicationReason.WAITING_FOR_HOOK
                  .because(name + " is approved")
                  .withAdvice("Nothing; it runs next."));
      case NOT_STARTED ->
          Report.retrying(
              FAILED, ApplicationReason.HOOK_NOT_STARTED.because(name + " cannot start" + detail));
      case FAILED ->
          Report.waiting(
              FAILED,
              ApplicationReason.HOOK_FAILED.because(name + " failed" + detail, application));
      case RUNNING -> {
        if (hook.failed()) {
          String message = name + " did not finish within " + Durations.format(timeout) + detail;
          yield Report.waiting(FAILED, ApplicationReason.HOOK_TIMED_OUT.because(message));
        }
        String message = name + " has not finished" + detail;
        yield Report.waiting(SYNCING, ApplicationReason.WAITING_FOR_HOOK.because(message))
            .recheckAfter(hook.timeLeft().plusMillis(1));
      }
    };
  }

  public Report annotate(Report report) {
    if (onFailureHook == null || onFailureHook.why() == HookRunner.Why.BLOCKED) {
      return report;
    }
    ApplicationReason reason =
        onFailureHook.why() == HookRunner.Why.RUNNING
            ? ApplicationReason.RUNNING
            : ApplicationReason.FAILED;
    String message = onFailureHook.describe() + ": " + onFailureHook.detail();
    Report more = report.withCondition("FailureHooks", false, reason.because(message));
    return onFailureHook.why() == HookRunner.Why.NOT_STARTED ? more.recheckAfter(RECHECK) : more;
  }
}
