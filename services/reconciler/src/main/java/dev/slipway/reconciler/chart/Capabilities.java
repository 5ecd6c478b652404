package dev.slipway.reconciler.chart;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.Faults;
import dev.slipway.common.Threads;
import dev.slipway.common.kube.Access;
import dev.slipway.model.Json;
import dev.slipway.reconciler.manifest.SourceFault;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a chart may ask of its cluster.
 *
 * @param apis in order, each as {@code apps/v1} or {@code apps/v1/Deployment}
 */
public record Capabilities(String kubernetesVersion, List<String> apis) {
  /** The reason of the fault that says that the cluster cannot be asked. */
  public static final String WAITING = "WaitingForCluster";

  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final String WHOLE_DISCOVERY =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

  /** Asks the cluster, and waits for it. */
  public static Capabilities of(Access access) {
    if (access instanceof Access.Denied denied) {
      throw new SourceFault(WAITING, denied.message(), denied.advice());
    }
    Access.Granted cluster = (Access.Granted) access;
    Set<String> apis = new TreeSet<>();
    addApis(get(cluster, "api", WHOLE_DISCOVERY), apis);
    addApis(get(cluster, "apis", WHOLE_DISCOVERY), apis);
    return new Capabilities(
        get(cluster, "version", "application/json").path("gitVersion").asText(), List.copyOf(apis));
  }

  private static void addApis(JsonNode discovery, Set<String> apis) {
    for (JsonNode group : discovery.path("items")) {
      String name = group.at("/metadata/name").asText();
      for (JsonNode version : group.path("versions")) {
        String api = (name.isEmpty() ? "" : name + "/") + version.path("version").asText();
        apis.add(api);
        version
            .path("resources")
            .forEach(resource -> apis.add(api + "/" + resource.at("/responseKind/kind").asText()));
      }
    }
    // Before Kubernetes 1.30 the answer has no kinds.
    for (JsonNode group : discovery.path("groups")) {
      group.path("versions").forEach(version -> apis.add(version.path("groupVersion").asText()));
    }
  }

  private static JsonNode get(Access.Granted cluster, String path, String accept) {
    HttpClient http = cluster.client().getHttpClient();
    String trouble;
    try {
      HttpResponse<String> answer =
          Threads.resultOf(
              http.sendAsync(
                  http.newHttpRequestBuilder()
                      .uri(URLUtils.join(cluster.client().getMasterUrl().toString(), path))
                      .setHeader("Accept", accept)
                      .build(),
                  String.class),
              PATIENCE,
              "the call");
      if (answer.isSuccessful()) {
        return Json.read(answer.body(), JsonNode.class);
      }
      trouble = "it answers " + answer.code();
    } catch (RuntimeException e) {
      trouble = Faults.describe(e);
    }
    throw new SourceFault(
        WAITING,
        "The chart needs the version of the cluster %s, but %s"
            .formatted(cluster.cluster().name(), trouble),
        "Check that the cluster's API server answers.");
  }
}
