package dev.slipway.gateway.bridge;

import dev.slipway.model.Desired;
import dev.slipway.model.Digests;
import dev.slipway.model.admission.Problem;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a custom resource's last change. It ensures that each change is applied once, so
 * the bridge never undoes a later change made over REST or Kafka.
 *
 * @param digest of the custom resource
 * @param stored what this custom resource last stored, if it ever did
 */
record BridgeReceipt(
    String customUid, String digest, @Nullable Stored stored, @Nullable Problem refusal) {

  /** A Slipway resource, as an apply left it. */
  record Stored(String uid, String specDigest) {
    static Stored of(Desired desired) {
      return new Stored(desired.metadata().uid(), Digests.of(desired.spec()));
    }
  }

  /** A conflict may clear by itself, as when a resource of the same name is being deleted. */
  boolean awaitsRetry(CustomResource custom) {
    return refusal != null
        && refusal.status() == HttpURLConnection.HTTP_CONFLICT
        && custom.deletion() == null;
  }

  boolean isFinalFor(CustomResource custom) {
    return digest.equals(custom.digest()) && !awaitsRetry(custom);
  }
}
