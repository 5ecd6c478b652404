package dev.slipway.addons.release;

import dev.slipway.addons.cluster.ApiErrors;
import dev.slipway.addons.graph.Step;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.Revision;
import dev.slipway.common.Faults;
import dev.slipway.model.apply.ApplyRef;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Optional;

/**
 * A step on one release. Trouble with that release fails the step; trouble with the whole cluster
 * ends the pass.
 */
abstract class GuardedStep implements Step {
  private static final Duration REFUSAL_RECHECK = Duration.ofSeconds(10);

  final Surroundings around;
  final Note note;
  final Operations operations;

  GuardedStep(Surroundings around, Note note) {
    this.around = around;
    this.note = note;
    this.operations = new Operations(around, note);
  }

  abstract StepState act(Optional<StepState> blocked);

  @Override
  public ApplyRef ref() {
    return note.ref();
  }

  @Override
  public StepState advance(Optional<StepState> blocked) {
    try {
      return act(blocked);
    } catch (Revision.Unreadable e) {
      return new StepState.Failed(
          "RecordUnreadable", Faults.describe(e), "Restore that Secret, or delete it.", false);
    } catch (KubernetesClientException e) {
      if (ApiErrors.wholeCluster(e)) {
        throw e;
      }
      around.recheckAt(around.now().plus(REFUSAL_RECHECK));
      return new StepState.Failed(
          "RequestRefused",
          "the cluster refused a request: " + ApiErrors.describe(e),
          "Check the cluster, and what the user of its kubeconfig may do. Slipway keeps trying.",
          true);
    }
  }
}
