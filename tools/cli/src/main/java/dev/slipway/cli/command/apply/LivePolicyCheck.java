package dev.slipway.cli.command.apply;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.preview.Diff;
import dev.slipway.model.preview.Preview;
import java.util.ArrayList;
import java.util.List;

/**
 * The outcome of {@code validate --live}, which has the server try each PromotionPolicy's queries.
 *
 * @param warnings objectives that may miss a bad canary, and replays that went badly
 * @param notes the other replays
 */
record LivePolicyCheck(
    int objectives, List<Violation> faults, List<Violation> warnings, List<Violation> notes) {
  static LivePolicyCheck of(ValidatedSpecs input, GatewayClient gateway, String namespace) {
    List<Manifest> policies =
        input.specs().passed().stream()
            .filter(Manifest.class::isInstance)
            .map(Manifest.class::cast)
            .filter(manifest -> manifest.spec() instanceof PromotionPolicySpec)
            .toList();
    if (policies.isEmpty()) {
      throw new CommandFailure("--live: the input has no PromotionPolicy to try");
    }
    Diff answers =
        gateway.diff(
            ApiPath.diff().with("namespace", namespace).with("live", true),
            Json.bytes(policies.stream().map(each -> each.origin().document().content()).toList()));
    int objectives = 0;
    List<Violation> faults = new ArrayList<>();
    List<Violation> warnings = new ArrayList<>();
    List<Violation> notes = new ArrayList<>();
    for (Manifest policy : policies) {
      List<String> names =
          ((PromotionPolicySpec) policy.spec())
              .objectives().stream().map(PromotionPolicySpec.Objective::name).toList();
      objectives += names.size();
      Diff.Item answer =
          answers.items().stream()
              .filter(item -> item.key().equals(policy.key()))
              .findFirst()
              .orElseThrow(() -> new CommandFailure("the gateway did not try " + policy.key()));
      if (answer.fault() != null) {
        faults.add(policy.origin().violation("was not tried: " + answer.fault(), "spec"));
      }
      for (Preview.Change change : answer.changes()) {
        Field root = Field.root();
        Field about =
            change.ref().kind().equals("Objective")
                ? root.at("spec").at("objectives").at(names.indexOf(change.ref().name()))
                : root.at("spec");
        about.reject(String.valueOf(change.detail()));
        List<Violation> findings =
            switch (change.impact()) {
              case NOTE -> notes;
              case HELD -> warnings;
              default -> faults;
            };
        findings.addAll(policy.origin().violations(root));
      }
    }
    return new LivePolicyCheck(objectives, faults, warnings, notes);
  }
}
