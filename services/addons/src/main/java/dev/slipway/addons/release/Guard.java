package dev.slipway.addons.release;

import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.Revision;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.Outcome;
import java.time.Duration;
import java.util.function.Supplier;

/** Trouble with one step fails that step. Trouble with the whole cluster ends the pass. */
public final class Guard {
  private static final Duration REFUSAL_RECHECK = Duration.ofSeconds(10);
  private static final Duration MISSING_INPUT_RECHECK = Duration.ofSeconds(5);

  private Guard() {}

  public static StepState run(Surroundings around, Supplier<StepState> step) {
    try {
      return step.get();
    } catch (Revision.Unreadable e) {
      return new StepState.Failed(
          "RecordUnreadable",
          ErrorMessages.describe(e),
          "Restore that Secret, or delete it.",
          false);
    } catch (ApiFailure e) {
      if (e.concernsWholeCluster()) {
        throw e;
      }
      around.recheckAt(around.now().plus(REFUSAL_RECHECK));
      return new StepState.Failed(
          "RequestRefused",
          "the cluster refused a request: " + e.message(),
          "Check the cluster, and what the user of its kubeconfig may do. Slipway keeps trying.",
          true);
    }
  }

  /** The state of a step whose Secret is missing or wrong. */
  public static StepState lacks(
      Surroundings around, String reason, IllegalArgumentException fault, String field) {
    around.recheckAt(around.now().plus(MISSING_INPUT_RECHECK));
    return new StepState.Held(
        Outcome.Reason.DEPENDENCY_FAILED,
        reason,
        ErrorMessages.describe(fault),
        "Apply the Secret that " + field + " names.");
  }
}
