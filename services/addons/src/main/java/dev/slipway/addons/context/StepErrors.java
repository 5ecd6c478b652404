package dev.slipway.addons.context;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.model.ErrorMessages;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Turns the errors of a step into its state. An error that concerns the whole cluster ends the run
 * instead.
 */
public final class StepErrors {
  private static final Duration REFUSAL_RECHECK = Duration.ofSeconds(10);
  private static final Duration MISSING_SECRET_RECHECK = Duration.ofSeconds(5);

  private StepErrors() {}

  public static StepState catching(StepContext context, Supplier<StepState> step) {
    try {
      return step.get();
    } catch (ReleaseRevision.Unreadable e) {
      return new StepState.Failed(
          AddonReason.RECORD_UNREADABLE.because(ErrorMessages.describe(e)), false);
    } catch (ApiFailure e) {
      e.rethrowIfWholeCluster();
      context.recheckAfter(REFUSAL_RECHECK);
      String message = "the cluster refused a request: " + e.message();
      return new StepState.Failed(AddonReason.REQUEST_REFUSED.because(message), true);
    }
  }

  /** The state of a step whose Secret is missing or wrong. */
  public static StepState badSecret(
      StepContext context, AddonReason reason, IllegalArgumentException fault) {
    context.recheckAfter(MISSING_SECRET_RECHECK);
    return StepState.blocked(reason.because(ErrorMessages.describe(fault)));
  }
}
