package dev.slipway.addons.cluster;

import io.fabric8.kubernetes.api.model.APIGroup;
import io.fabric8.kubernetes.api.model.APIResourceList;
import io.fabric8.kubernetes.api.model.GroupVersionForDiscovery;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a cluster serves a kind. What it finds is kept; what it misses is asked for again.
 */
final class Discovery {
  private final KubernetesClient client;
  private final Map<String, ResourceDefinitionContext> found = new HashMap<>();

  Discovery(KubernetesClient client) {
    this.client = client;
  }

  Optional<ResourceDefinitionContext> find(@Nullable String apiVersion, String kind) {
    return Optional.ofNullable(
        found.computeIfAbsent(
            apiVersion + " " + kind,
            unused -> (apiVersion == null ? inAnyGroup(kind) : in(apiVersion, kind)).orElse(null)));
  }

  // The server lists its groups by priority, with the built-in ones first.
  private Optional<ResourceDefinitionContext> inAnyGroup(String kind) {
    Optional<ResourceDefinitionContext> core = in("v1", kind);
    if (core.isPresent()) {
      return core;
    }
    for (APIGroup group : client.getApiGroups().getGroups()) {
      for (GroupVersionForDiscovery version : group.getVersions()) {
        Optional<ResourceDefinitionContext> served = in(version.getGroupVersion(), kind);
        if (served.isPresent()) {
          return served;
        }
      }
    }
    return Optional.empty();
  }

  private Optional<ResourceDefinitionContext> in(String apiVersion, String kind) {
    APIResourceList served;
    try {
      served = client.getApiResources(apiVersion);
    } catch (KubernetesClientException e) {
      // An aggregated API is listed before the Pod that serves it runs.
      if (e.getCode() == HttpURLConnection.HTTP_UNAVAILABLE) {
        return Optional.empty();
      }
      throw e;
    }
    return Stream.ofNullable(served)
        .flatMap(list -> list.getResources().stream())
        .filter(resource -> resource.getKind().equals(kind) && !resource.getName().contains("/"))
        .findFirst()
        .map(resource -> ResourceDefinitionContext.fromApiResource(apiVersion, resource));
  }
}
