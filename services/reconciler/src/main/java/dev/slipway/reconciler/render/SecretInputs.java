package dev.slipway.reconciler.render;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.run.Redaction;
import dev.slipway.model.kinds.addon.AddonSetValues;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.kinds.application.Variables;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.reconciler.source.SourceSecret;
import dev.slipway.reconciler.source.SourceSecretName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a rendering takes from Secrets, besides keys and logins.
 *
 * @param valuesFiles each as text, by a name for messages
 * @param values the texts and numbers of those files
 * @param salt the Secrets' uids, which Slipway stores nowhere. A digest that is made with them can
 *     be stored, since it lets nobody guess a value.
 */
record SecretInputs(
    Map<String, String> variables,
    Map<String, String> valuesFiles,
    Set<String> values,
    String salt) {

  static SecretInputs read(
      RenderRequest request, List<SecretKeyRef> valuesFrom, ManagementCluster management) {
    Map<String, String> variables = new HashMap<>();
    Map<String, String> valuesFiles = new LinkedHashMap<>();
    Set<String> values = new HashSet<>();
    StringBuilder salt = new StringBuilder();
    String namespace = request.application().namespace();
    Substitute substitute = request.spec().substitute();
    for (SourceSecretRef ref :
        substitute == null ? List.<SourceSecretRef>of() : substitute.from()) {
      SourceSecret secret =
          new SourceSecretName(namespace, ref.name(), "spec.substitute.from").read(management);
      variables.putAll(secret.values());
      salt.append(secret.uid());
    }
    for (SecretKeyRef ref : valuesFrom) {
      SourceSecret secret =
          new SourceSecretName(namespace, ref.name(), "valuesFrom").read(management);
      String text = secret.values().get(ref.key());
      if (text == null) {
        throw secret.fault("has no key " + ref.key());
      }
      try {
        values.addAll(Redaction.scalarsOf(AddonSetValues.read(text)));
      } catch (IllegalArgumentException e) {
        throw secret.fault("has a key " + ref.key() + " that " + e.getMessage());
      }
      // The number keeps their order, also in a comparison.
      valuesFiles.put("secret-" + valuesFiles.size() + ".yaml", text);
      salt.append(secret.uid());
    }
    return new SecretInputs(variables, valuesFiles, values, salt.toString());
  }

  Variables with(Substitute substitute) {
    return new Variables(substitute.values(), variables);
  }

  @Override
  public String toString() {
    return "SecretInputs";
  }
}
