package dev.slipway.cli.printer;

import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Resources and results for tests. */
public final class Samples {
  public static final Instant THEN = Instant.parse("2026-03-01T10:00:00Z");

  private Samples() {}

  public static String externalCluster(String name) {
    return """
        apiVersion: slipway.dev/v1alpha1
        kind: ExternalCluster
        metadata:
          name: %s
        spec:
          kubeconfigSecretRef: {name: lab, key: value}
        """
        .formatted(name);
  }

  public static Resource resource(
      String kind, String name, String uid, long generation, Status status) {
    Metadata metadata =
        new Metadata(
            name, "default", uid, generation, "1", THEN, null, Map.of(), Map.of(), List.of());
    return new Resource(Kind.API_VERSION, kind, metadata, Json.object(), status);
  }

  public static Resource lab(long generation, Status status) {
    return resource("ExternalCluster", "lab", "u1", generation, status);
  }

  public static Status ready(long observed) {
    Condition ready =
        new Condition("Ready", Condition.Truth.TRUE, "Reachable", "It answers", null, THEN);
    return new Status(observed, "Ready", List.of(ready), null, List.of(), Json.object());
  }

  public static Status waiting(long observed, String message) {
    Condition waiting =
        new Condition(
            "Ready", Condition.Truth.FALSE, "NoAnswer", message, "Check the cable.", THEN);
    return new Status(observed, "Connecting", List.of(waiting), null, List.of(), Json.object());
  }

  public static Status holding(HeldPlan plan, Action.Acknowledgement... answers) {
    return new Status(
        1,
        "Held",
        waiting(1, "Waiting for approval").conditions(),
        plan,
        List.of(answers),
        Json.object());
  }

  public static ApplyResult result(String id) {
    Outcomes outcomes =
        Outcomes.of(
            List.of(
                new Outcome.Applied("Deployment", "apps", "shop/web", Outcome.Change.UPDATED, "u"),
                new Outcome.Pruned("ConfigMap", null, "shop/old", false),
                new Outcome.NotAttempted(
                    "Widget", "acme.io", "shop/w", Outcome.Reason.UNSUPPORTED_KIND, "no CRD"),
                new Outcome.Failed("Service", null, "shop/web", "port taken", true)));
    return new ApplyResult(
        "v1",
        id,
        "ExternalCluster/default/lab",
        "u1",
        2,
        "a".repeat(40),
        "drift",
        THEN.minusMillis(250),
        THEN,
        null,
        null,
        outcomes.applied(),
        outcomes.pruned(),
        outcomes.notAttempted(),
        outcomes.failed());
  }
}
