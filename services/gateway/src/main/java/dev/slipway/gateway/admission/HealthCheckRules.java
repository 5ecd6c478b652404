package dev.slipway.gateway.admission;

import dev.slipway.kube.health.CelExpression;
import dev.slipway.model.Field;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.application.ApplicationSpec;
import java.util.List;

/** Compiles an Application's health checks. It is done here to keep CEL out of the CLI. */
final class HealthCheckRules {
  private HealthCheckRules() {}

  static List<Violation> check(Manifest manifest) {
    Field root = Field.root();
    if (manifest.spec() instanceof ApplicationSpec application) {
      root.at("spec")
          .at("healthChecks")
          .each(
              application.healthChecks(),
              (check, field) ->
                  check.expressions().forEach((name, text) -> compile(text, field.at(name))));
    }
    return manifest.origin().violations(root);
  }

  private static void compile(String text, Field field) {
    try {
      CelExpression.of(text);
    } catch (CelExpression.Fault fault) {
      field.reject("does not compile: " + fault.getMessage());
    }
  }
}
