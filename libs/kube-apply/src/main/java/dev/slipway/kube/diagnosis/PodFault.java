package dev.slipway.kube.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Why a Pod does not run, or cannot be made.
 *
 * @param message it stays the same while a failing container cycles through its states
 * @param summary the same without anything that a manifest has supplied, except objects' names
 * @param missing the Secret or ConfigMap that the Pod waits for
 */
public record PodFault(String message, String summary, @Nullable ObjectId missing) {
  private static final Pattern NOT_FOUND =
      Pattern.compile("\\b(secret|configmap)s? \"([-.a-z0-9]+)\" not found");

  static PodFault of(JsonNode pod, String message, String summary) {
    String name = "Pod " + DiagnosisInput.name(pod) + " ";
    Matcher absent = NOT_FOUND.matcher(message);
    if (!absent.find()) {
      return new PodFault(message, name + summary, null);
    }
    String kind = absent.group(1).equals("secret") ? "Secret" : "ConfigMap";
    String namespace = pod.at("/metadata/namespace").asText();
    return new PodFault(
        message, name + "lacks a " + kind, new ObjectId("", kind, namespace, absent.group(2)));
  }

  /** Adds a remark that quotes nothing. */
  public PodFault noting(String remark) {
    return new PodFault(message + "; " + remark, summary + "; " + remark, missing);
  }
}
