package dev.slipway.gateway.console.view;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Another resource that a spec or a status names.
 *
 * @param target its state, if it exists and the viewer may read it
 */
public record ResourceReference(String label, PageLink link, @Nullable ResourceSummary target) {

  /** All that the resource names, other than its owners and what it owns. */
  public static List<ResourceReference> allOf(
      Resource resource, @Nullable ClusterId cluster, PageLinks links) {
    Finder found = new Finder(resource, links);
    JsonNode spec = resource.spec();
    JsonNode status = resource.status().details();
    if (cluster != null && spec.has("clusterRef")) {
      found.add("Cluster", Kinds.CLUSTER.key(cluster.namespace(), cluster.name()));
    }
    found.byKindAndName("Subject", spec.path("subject"));
    spec.path("dependsOn").forEach(each -> found.byKindAndName("Depends on", each));
    found.byName("Policy", Kinds.PROMOTION_POLICY, spec.path("policyRef"));
    found.byName("Policy", Kinds.PROMOTION_POLICY, spec.at("/promotion/policyRef"));
    found.byName("Rollout", Kinds.ROLLOUT, status.at("/promotion/rollout"));
    found.byName("Rollout", Kinds.ROLLOUT, status.path("rollout"));
    found.byName("Template", Kinds.MACHINE_TEMPLATE, spec.path("instanceTemplate"));
    spec.path("versions")
        .forEach(
            each ->
                found.byName("Template", Kinds.MACHINE_TEMPLATE, each.path("instanceTemplate")));
    status.path("pools").forEach(each -> found.byName("Used by", Kinds.MACHINE_POOL, each));
    spec.path("hostNetwork")
        .findValues("addressPoolRefs")
        .forEach(
            names -> names.forEach(each -> found.byName("Address pool", Kinds.ADDRESS_POOL, each)));
    status
        .path("holders")
        .properties()
        .forEach(each -> found.byName(each.getKey(), Kinds.MACHINE, each.getValue()));
    JsonNode host = status.has("hostRef") ? status.path("hostRef") : spec.path("bareMetalHostRef");
    if (host.isObject()) {
      found.add(
          "Host", Kinds.HOST.key(host.path("namespace").asText(), host.path("name").asText()));
    }
    ResourceKey.parse(status.path("consumer").asText()).ifPresent(found::holder);
    return found.references.stream().distinct().toList();
  }

  private static final class Finder {
    private final List<ResourceReference> references = new ArrayList<>();
    private final String namespace;
    private final PageLinks links;

    Finder(Resource resource, PageLinks links) {
      this.namespace = resource.metadata().namespace();
      this.links = links;
    }

    void add(String label, ResourceKey key) {
      references.add(
          new ResourceReference(
              label, links.to(key), links.find(key).map(ResourceSummary::of).orElse(null)));
    }

    void byName(String label, Kind<?, ?> kind, JsonNode name) {
      if (name.isTextual()) {
        add(label, kind.key(namespace, name.asText()));
      }
    }

    void byKindAndName(String label, JsonNode ref) {
      Kinds.named(ref.path("kind").asText())
          .ifPresent(kind -> byName(label, kind, ref.path("name")));
    }

    /** A Host's claim, and through that its Machine and its cluster. */
    void holder(ResourceKey key) {
      add("Held by " + key.kind(), key);
      links
          .find(key)
          .ifPresent(
              claim -> {
                claim
                    .metadata()
                    .ownerReferences()
                    .forEach(owner -> add(owner.kind(), owner.keyIn(key.namespace())));
                if (claim.spec().has("clusterRef")) {
                  add(
                      "Cluster",
                      Kinds.CLUSTER.key(key.namespace(), claim.spec().path("clusterRef").asText()));
                }
              });
    }
  }
}
