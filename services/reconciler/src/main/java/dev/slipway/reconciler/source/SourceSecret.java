package dev.slipway.reconciler.source;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.chart.Login;
import dev.slipway.model.ErrorMessages;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a Secret holds. It is not a record, so that it never prints its values. */
public final class SourceSecret {
  private final SourceSecretName name;
  private final Secret secret;

  SourceSecret(SourceSecretName name, Secret secret) {
    this.name = name;
    this.secret = secret;
  }

  /** Without the line break that a value made from a file ends in. */
  public Optional<String> find(String key) {
    return ManagementCluster.value(secret, key).map(value -> value.replaceFirst("[\r\n]+$", ""));
  }

  public String get(String key) {
    return find(key).orElseThrow(() -> fault("has no key " + key));
  }

  public Login login(String url) {
    try {
      return Login.of(url, this::find);
    } catch (IllegalArgumentException e) {
      throw fault(ErrorMessages.describe(e));
    }
  }

  /** Every key, with its value as it is. */
  public Map<String, String> values() {
    return ManagementCluster.values(secret);
  }

  public String uid() {
    return secret.getMetadata().getUid();
  }

  public Stream<String> all() {
    return secret.getData().keySet().stream().sorted().map(this::get);
  }

  public SourceException fault(String problem) {
    return name.fault(problem);
  }
}
