package dev.slipway.talos.status;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.function.Supplier;

/**
 * Makes calls to Kubernetes, and reports a failure in the API server's own words. The client's
 * message buries those between the request's URL and the whole Status object.
 */
public final class KubernetesCalls {
  private KubernetesCalls() {}

  /** Does the work of a run. The service shows what that throws in the Ready condition. */
  public static Report inRun(Supplier<Report> work) {
    try {
      return work.get();
    } catch (KubernetesClientException e) {
      throw new IllegalStateException("A call to Kubernetes failed: " + explain(e));
    }
  }

  public static String explain(RuntimeException failure) {
    return failure instanceof KubernetesClientException refusal
            && refusal.getStatus() != null
            && refusal.getStatus().getMessage() != null
        ? refusal.getStatus().getMessage()
        : ErrorMessages.describe(failure);
  }

  public static void apply(ResultRecorder recorder, ApplyRef item, Supplier<Outcome.Change> call) {
    recorder.applied(item, attempt(recorder, item, call), null);
  }

  /** Records the item as failed if the call throws. */
  public static <T> T attempt(ResultRecorder recorder, ApplyRef item, Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      recorder.failed(item, explain(e), true);
      throw e;
    }
  }
}
