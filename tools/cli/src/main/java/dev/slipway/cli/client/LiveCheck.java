package dev.slipway.cli.client;

import dev.slipway.cli.CommandFailure;
import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.gateway.Route;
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
 * What came of trying the queries of the input's PromotionPolicies.
 *
 * @param doubts about objectives whose queries ran, and may not tell a bad canary, and about
 *     replays that did not go well
 * @param notes about the other replays
 */
record LiveCheck(
    int objectives, List<Violation> faults, List<Violation> doubts, List<Violation> notes) {
  static LiveCheck of(SpecInput input, Gateway gateway, String namespace) {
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
            Route.diff().with("namespace", namespace).with("live", true),
            Json.bytes(policies.stream().map(each -> each.origin().document().content()).toList()));
    int objectives = 0;
    List<Violation> faults = new ArrayList<>();
    List<Violation> doubts = new ArrayList<>();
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
              case HELD -> doubts;
              default -> faults;
            };
        findings.addAll(policy.origin().violations(root));
      }
    }
    return new LiveCheck(objectives, faults, doubts, notes);
  }
}
