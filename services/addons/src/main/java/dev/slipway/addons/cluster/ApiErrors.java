package dev.slipway.addons.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.Faults;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;

/** The one place that says what a failed call to a cluster means. */
public final class ApiErrors {
  private ApiErrors() {}

  /**
   * Whether the cluster as a whole is out of reach. A 5xx does not show that: one kind's webhook
   * may be down, and the release that would mend it must still be able to run.
   */
  public static boolean wholeCluster(KubernetesClientException failure) {
    return failure.getCode() <= 0 || badCredentials(failure);
  }

  public static boolean badCredentials(KubernetesClientException failure) {
    return failure.getCode() == HttpURLConnection.HTTP_UNAUTHORIZED;
  }

  /** The API server's own message, or else what kept the call from it. */
  public static String describe(KubernetesClientException failure) {
    if (failure.getStatus() != null && failure.getStatus().getMessage() != null) {
      return failure.getStatus().getMessage();
    }
    return Faults.describe(requireNonNullElse(failure.getCause(), failure));
  }
}
