package dev.slipway.talos.node;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What replicated storage keeps on a Node's disks. Its volumes name no Node, so {@link
 * LocalVolumes} does not see it.
 */
final class StorageReplicas {
  /**
   * Where a storage system lists its data.
   *
   * @param node the pointer to the name of an object's Node
   */
  private record Listing(
      String what, String group, String path, String node, Predicate<JsonNode> holdsData) {}

  private static final List<Listing> LISTINGS =
      List.of(
          new Listing(
              "Ceph OSD",
              "apps",
              "deployments?labelSelector=app%3Drook-ceph-osd",
              "/spec/template/spec/nodeSelector/kubernetes.io~1hostname",
              osd -> true),
          new Listing(
              "Longhorn replica",
              "longhorn.io",
              "replicas",
              "/spec/nodeID",
              replica -> !replica.at("/spec/diskID").asText().isEmpty()),
          new Listing(
              "Mayastor DiskPool",
              "openebs.io",
              "diskpools",
              "/spec/node",
              pool -> pool.at("/status/used").asLong() > 0));

  private StorageReplicas() {}

  static List<String> read(KubernetesClient client, String node) {
    List<String> found = new ArrayList<>();
    for (Listing listing : LISTINGS) {
      for (JsonNode object : objects(client, listing).toList()) {
        if (object.at(listing.node()).asText().equals(node) && listing.holdsData().test(object)) {
          String name =
              object.at("/metadata/namespace").asText()
                  + "/"
                  + object.at("/metadata/name").asText();
          found.add(name + " (" + listing.what() + ")");
        }
      }
    }
    return found;
  }

  /** One group may hold kinds of several versions, so each is tried until one serves the kind. */
  private static Stream<JsonNode> objects(KubernetesClient client, Listing listing) {
    return get(client, "/apis/" + listing.group()).stream()
        .flatMap(group -> group.path("versions").valueStream())
        .flatMap(
            version ->
                get(client, "/apis/" + version.path("groupVersion").asText() + "/" + listing.path())
                    .stream())
        .findFirst()
        .stream()
        .flatMap(list -> list.path("items").valueStream());
  }

  private static Optional<JsonNode> get(KubernetesClient client, String path) {
    return Optional.ofNullable(client.raw(path)).map(text -> Json.read(text, JsonNode.class));
  }
}
