package dev.slipway.helm.render;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.helm.chart.ChartTraits;
import dev.slipway.kube.api.KubeApi;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Digests of what a rendering read from its cluster. It holds no value of any object. */
public final class ClusterInputs {
  private final ChartTraits traits;
  private final List<String> defined;
  private final String capabilities;
  private final Predicate<JsonNode> own;
  private final Map<String, String> lookups;

  ClusterInputs(
      ChartTraits traits,
      List<String> defined,
      Capabilities capabilities,
      Predicate<JsonNode> own,
      Lookups lookups) {
    this.traits = traits;
    this.defined = defined;
    this.capabilities = capabilities.digestFor(traits);
    this.own = own;
    this.lookups = lookups.digests(own);
  }

  /** Whether the rendering has no generated value, and nothing that was looked up. */
  public boolean isPortable() {
    return !traits.generates() && lookups.isEmpty();
  }

  /**
   * Whether the cluster would still give the same answers. A lookup that fails counts as unchanged.
   */
  public boolean stillHold(KubeApi api) {
    Lookups now = new Lookups(api);
    return Capabilities.of(api, traits).with(defined).digestFor(traits).equals(capabilities)
        && lookups.entrySet().stream()
            .allMatch(
                before -> {
                  Lookups.Answer answer = now.fetch(before.getKey());
                  return answer.code() == HttpURLConnection.HTTP_BAD_GATEWAY
                      || answer.without(own).digest().equals(before.getValue());
                });
  }
}
