package dev.slipway.promotion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.yaml.Documents;

/** Policies as the gateway admits them, with their defaults. */
public final class Policies {
  private Policies() {}

  public static PromotionPolicySpec policy(String steps, String objectives, String more) {
    Validation validation = validate(steps, objectives, more);
    assertThat(validation.violations()).isEmpty();
    return (PromotionPolicySpec) validation.manifests().get(0).spec();
  }

  public static Validation validate(String steps, String objectives, String more) {
    String text =
        """
        apiVersion: slipway.dev/v1alpha1
        kind: PromotionPolicy
        metadata: {name: standard}
        spec: {steps: %s, objectives: [%s], %s}
        """
            .formatted(steps, objectives, more);
    return Validation.of(Documents.read(text), Channel.forUsers("default", InputLimits.DEFAULT));
  }
}
