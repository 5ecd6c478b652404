package dev.slipway.helm.render;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.SecretValues;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.model.yaml.YamlWriter;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One object of a chart.
 *
 * @param origin the file that it comes from
 * @param stable what it is in every rendering from the same input
 */
@RecordBuilder
public record RenderedObject(
    String origin, ObjectNode content, ObjectNode stable, List<GeneratedField> generated)
    implements RenderedObjectBuilder.With {
  private static final String ORIGIN_ANNOTATION = "postrenderer.helm.sh/postrender-filename";
  private static final Pattern DOCUMENT_START = Pattern.compile("(?md)^---[ \\t\\r]*\n");
  private static final Pattern SOURCE = Pattern.compile("# Source: (.+)");

  /** Reads a manifest as Helm stores it, in which comments name the templates. */
  public static List<RenderedObject> inManifest(String text) {
    List<RenderedObject> objects = new ArrayList<>();
    for (String part : DOCUMENT_START.split(text, -1)) {
      Matcher source = SOURCE.matcher(part);
      objects.addAll(in(source.lookingAt() ? source.group(1) : "manifest.yaml", part));
    }
    return objects;
  }

  /**
   * Reads what one file has rendered to, with lists expanded.
   *
   * @throws IllegalArgumentException naming the file, if that is no object
   */
  static List<RenderedObject> in(String file, String text) {
    List<RenderedObject> objects = new ArrayList<>();
    try {
      Documents.readAsHelm(text).forEach(document -> add(file, document.content(), objects));
    } catch (UnreadableText e) {
      throw new IllegalArgumentException(file + ": " + e.getMessage());
    }
    return objects;
  }

  /** As a post-renderer gives them to Helm. */
  public static String text(List<RenderedObject> objects) {
    List<ObjectNode> marked = new ArrayList<>();
    for (RenderedObject object : objects) {
      ObjectNode copy = object.content().deepCopy();
      copy.withObjectProperty("metadata")
          .withObjectProperty("annotations")
          .put(ORIGIN_ANNOTATION, object.origin());
      // Move kind to the end. Helm trims each document, which would alter a final multi-line
      // string.
      marked.add(copy.set("kind", copy.remove("kind")));
    }
    return YamlWriter.writeAll(marked);
  }

  /** Whether Helm runs it as a hook, and so does not count it among a release's objects. */
  public boolean isHook() {
    return content.at("/metadata/annotations").has("helm.sh/hook");
  }

  public boolean isTest() {
    return content
        .at("/metadata/annotations")
        .path("helm.sh/hook")
        .asText()
        .matches("(?i)\\s*test(-success|-failure)?\\s*");
  }

  /** Whether it has a generated value that must be kept. */
  public boolean holdsGenerated() {
    return generated.stream().anyMatch(field -> !field.isStamp());
  }

  @Override
  public String toString() {
    return ObjectId.of(content).toString();
  }

  private static void add(String origin, JsonNode document, List<RenderedObject> objects) {
    if (!(document instanceof ObjectNode object)) {
      throw new IllegalArgumentException(origin + ": the document is not a Kubernetes object");
    }

    String kind = object.path("kind").asText();
    if (kind.endsWith("List") && object.has("items")) {
      for (JsonNode item : object.path("items")) {
        // The items of a typed list may leave their type out.
        if (item instanceof ObjectNode typed && !typed.has("kind")) {
          typed
              .put("kind", kind.replaceFirst("List$", ""))
              .putIfAbsent("apiVersion", object.get("apiVersion"));
        }
        add(origin, item, objects);
      }
    } else if (!object.isEmpty()) {
      SecretValues.normalise(object);
      objects.add(new RenderedObject(origin, object, object, List.of()));
    }
  }
}
