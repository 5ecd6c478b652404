package dev.slipway.gateway.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A manifest with its secret material taken out, and the Secrets that hold it instead.
 *
 * @param moved what was taken out; empty if the manifest had none
 */
public record InlineSecrets(Manifest manifest, List<Moved> moved) {
  private static final String NAME_PREFIX = "slipway-inline-";
  private static final Pattern NAME = Pattern.compile(NAME_PREFIX + "[0-9a-f]{12}-[0-9a-f]{24}");
  private static final Set<String> KINDS =
      Set.of(
          Kinds.CLUSTER.name(),
          Kinds.MACHINE.name(),
          Kinds.MACHINE_TEMPLATE.name(),
          Kinds.APPLICATION.name());
  private static final String CONFIG_KEY = "config";
  private static final List<String> TALOS_CONFIG_FIELDS =
      List.of("talosConfig", "controlPlaneConfig", "workerConfig");

  /** One value for a Secret of its own, and the path of the field that it came from. */
  public record Moved(String secretName, String key, String value, List<String> field) {
    @Override
    public String toString() {
      return secretName;
    }
  }

  /**
   * Takes the secret material out. Each Secret is named by a digest of its content, so the same
   * manifest is stored the same way, and a changed value makes a new generation. The salt keeps
   * anyone from testing a guess against the name.
   */
  public static InlineSecrets extract(Manifest manifest, String salt) {
    ObjectNode spec = (ObjectNode) Json.tree(manifest.spec());
    List<Moved> moved = new ArrayList<>();
    UnaryOperator<String> nameFor =
        value ->
            prefixFor(manifest.key())
                + Digests.of(List.of(salt, manifest.key().toString(), value)).substring(0, 24);
    for (String field : TALOS_CONFIG_FIELDS) {
      if (spec.get(field) instanceof ObjectNode config && config.has("data")) {
        String value = config.remove("data").asText();
        Moved secret =
            new Moved(nameFor.apply(value), CONFIG_KEY, value, List.of("spec", field, "data"));
        config.set("dataFrom", Json.tree(new SecretKeyRef(secret.secretName(), CONFIG_KEY)));
        moved.add(secret);
      }
    }
    for (ObjectNode object : secretsAmong(spec.at("/source/inline"))) {
      String value = new String(Json.canonical(object), UTF_8);
      Moved secret =
          new Moved(
              nameFor.apply(value),
              ApplicationSpec.MOVED_OBJECT_KEY,
              value,
              List.of("spec", "source", "inline"));
      // Annotations go too: kubectl's last-applied one repeats the data.
      object.retain("apiVersion", "kind", "metadata");
      object
          .withObjectProperty("metadata")
          .retain("name", "namespace")
          .putObject("annotations")
          .put(ApplicationSpec.MOVED_TO_ANNOTATION, secret.secretName());
      moved.add(secret);
    }
    return new InlineSecrets(
        moved.isEmpty() ? manifest : manifest.with(manifest.kind().readSpec(spec)), moved);
  }

  /** Whether any generation of this resource can have had material moved out. */
  static boolean possibleFor(ResourceKey key) {
    return KINDS.contains(key.kind());
  }

  /**
   * Finds references to another resource's inline Secret, as in a copy of what {@code get} prints.
   * Such a Secret is deleted with that resource, and may be the only copy. A pool's member may
   * refer to its template's and its Cluster's, since both outlast it.
   */
  public static List<Violation> foreignReferences(Manifest manifest) {
    if (manifest.spec() instanceof MachineSpec machine && machine.membership() != null) {
      return List.of();
    }
    return violations(
        manifest,
        foreignReferencesIn(Json.tree(manifest.spec()), List.of("spec"), prefixFor(manifest.key())),
        "refers to a "
            + NAME_PREFIX
            + " Secret of another resource, which is deleted with that one; give the data itself, or a Secret of your own");
  }

  /** The paths of the fields, each as far as its first list. */
  private static Stream<List<String>> foreignReferencesIn(
      JsonNode node, List<String> path, String own) {
    if (node.isObject()) {
      return node.propertyStream()
          .flatMap(
              field ->
                  foreignReferencesIn(
                      field.getValue(),
                      Stream.concat(path.stream(), Stream.of(field.getKey())).toList(),
                      own));
    }
    boolean foreign =
        node.isArray()
            ? node.valueStream()
                .anyMatch(item -> foreignReferencesIn(item, path, own).findAny().isPresent())
            : NAME.matcher(node.asText()).matches() && !node.asText().startsWith(own);
    return foreign ? Stream.of(path) : Stream.empty();
  }

  // The prefix identifies the resource, so a reference is checked without reading the Secret.
  private static String prefixFor(ResourceKey key) {
    return NAME_PREFIX + Digests.of(key.toString()).substring(0, 12) + "-";
  }

  /** One violation for each secret field, for Kafka and custom resources, which allow none. */
  public List<Violation> asViolations(String where) {
    return violations(
        manifest,
        moved.stream().map(Moved::field),
        "holds secret material, which is refused "
            + where
            + "; refer to a Secret, or apply it over REST");
  }

  private static List<Violation> violations(
      Manifest manifest, Stream<List<String>> fields, String fault) {
    return fields
        .distinct()
        .map(field -> manifest.origin().violation(fault, field.toArray(String[]::new)))
        .toList();
  }

  private static List<ObjectNode> secretsAmong(JsonNode objects) {
    List<ObjectNode> secrets = new ArrayList<>();
    for (JsonNode node : objects) {
      if (node instanceof ObjectNode object) {
        String kind = object.path("kind").asText();
        if (kind.equals("SecretList")) {
          object
              .path("items")
              .valueStream()
              .filter(JsonNode::isObject)
              .forEach(item -> ((ObjectNode) item).put("apiVersion", "v1").put("kind", "Secret"));
        }
        if (kind.endsWith("List")) {
          secrets.addAll(secretsAmong(object.path("items")));
        } else if (kind.equals("Secret")
            && object.path("apiVersion").asText().equals("v1")
            && !isStub(object)) {
          secrets.add(object);
        }
      }
    }
    return secrets;
  }

  private static boolean isStub(ObjectNode secret) {
    return secret.at("/metadata/annotations").has(ApplicationSpec.MOVED_TO_ANNOTATION)
        && !secret.has("data")
        && !secret.has("stringData");
  }
}
