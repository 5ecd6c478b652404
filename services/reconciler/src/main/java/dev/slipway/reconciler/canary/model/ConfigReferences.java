package dev.slipway.reconciler.canary.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import java.util.List;
import java.util.stream.Stream;

/** The fields in which a Pod template names a ConfigMap or a Secret. */
final class ConfigReferences {
  /** A name in a template. */
  record Reference(ObjectId target, ObjectNode holder, String field) {
    void pointTo(ObjectId other) {
      holder.put(field, other.name());
    }
  }

  /** In a path, {@code *} stands for each item of a list. */
  private record Place(String kind, String path) {}

  private static final String CONFIG_MAP = "ConfigMap";
  private static final String SECRET = "Secret";
  private static final List<Place> PLACES =
      Stream.concat(
              Stream.of(
                  new Place(CONFIG_MAP, "volumes/*/configMap/name"),
                  new Place(SECRET, "volumes/*/secret/secretName"),
                  new Place(CONFIG_MAP, "volumes/*/projected/sources/*/configMap/name"),
                  new Place(SECRET, "volumes/*/projected/sources/*/secret/name")),
              Stream.of("containers", "initContainers")
                  .flatMap(
                      list ->
                          Stream.of(
                              new Place(CONFIG_MAP, list + "/*/envFrom/*/configMapRef/name"),
                              new Place(SECRET, list + "/*/envFrom/*/secretRef/name"),
                              new Place(
                                  CONFIG_MAP, list + "/*/env/*/valueFrom/configMapKeyRef/name"),
                              new Place(SECRET, list + "/*/env/*/valueFrom/secretKeyRef/name"))))
          .toList();

  /** A new registry password is no reason for a canary, but a canary may need it for its image. */
  private static final Place PULL_SECRET = new Place(SECRET, "imagePullSecrets/*/name");

  private ConfigReferences() {}

  static boolean isConfig(ObjectId id) {
    return id.group().isEmpty() && (id.kind().equals(CONFIG_MAP) || id.kind().equals(SECRET));
  }

  /** What the containers of a Deployment read. */
  static List<Reference> readBy(JsonNode deployment, String namespace) {
    return PLACES.stream().flatMap(place -> at(place, deployment, namespace)).toList();
  }

  static List<Reference> all(JsonNode deployment, String namespace) {
    return Stream.concat(
            readBy(deployment, namespace).stream(), at(PULL_SECRET, deployment, namespace))
        .toList();
  }

  private static Stream<Reference> at(Place place, JsonNode deployment, String namespace) {
    List<String> path = List.of(place.path().split("/", -1));
    String field = path.get(path.size() - 1);
    Stream<JsonNode> holders = Stream.of(deployment.at("/spec/template/spec"));
    for (String key : path.subList(0, path.size() - 1)) {
      holders =
          holders.flatMap(node -> key.equals("*") ? node.valueStream() : Stream.of(node.path(key)));
    }
    return holders
        .filter(holder -> holder.path(field).isTextual())
        .map(
            holder ->
                new Reference(
                    new ObjectId("", place.kind(), namespace, holder.get(field).asText()),
                    (ObjectNode) holder,
                    field));
  }
}
