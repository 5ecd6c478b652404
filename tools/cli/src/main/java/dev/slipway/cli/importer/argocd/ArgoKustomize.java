package dev.slipway.cli.importer.argocd;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static dev.slipway.cli.importer.ImportedSpec.putText;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.Kustomize;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Converts a source's {@code kustomize} to an Application's. */
final class ArgoKustomize {
  private static final Pattern IMAGE =
      Pattern.compile("(?:([^=]+)=)?([^@]+?)(?::([^:/@]+))?(?:@(.+))?");

  private ArgoKustomize() {}

  /**
   * Converts the fields.
   *
   * @param kustomization the folder's own, or an empty one if it was not read
   * @param hasFolder whether a component's folder exists
   */
  static ObjectNode changes(
      TrackedFields fields, JsonNode kustomization, Predicate<String> hasFolder, Remarks remarks) {
    ObjectNode changes = Json.object();
    Stream.of("namespace", "namePrefix", "nameSuffix")
        .forEach(field -> putText(changes, field, fields.text(field), ""));
    boolean selectors = !fields.flag("labelWithoutSelector");
    boolean templates = fields.flag("labelIncludeTemplates");
    if (!fields.take("commonLabels").isEmpty()) {
      ObjectNode labels =
          changes.putArray("labels").addObject().set("pairs", fields.take("commonLabels"));
      if (selectors || templates) {
        labels.put(selectors ? "includeSelectors" : "includeTemplates", true);
      }
    }
    putAny(changes, "commonAnnotations", fields.take("commonAnnotations"));
    if (changes.toString().contains("ARGOCD_APP_")) {
      remarks.hold(
          "Slipway does not set the variables of Argo CD's build environment. Write their values.");
    }
    putAny(
        changes,
        "images",
        fields.texts("images").stream().map(text -> image(text, kustomization)).toList());
    putAny(
        changes,
        "replicas",
        fields.each("replicas").stream()
            .map(
                each ->
                    Json.object()
                        .put("name", each.text("name"))
                        .put("count", each.take("count").asInt()))
            .toList());
    putAny(changes, "patches", fields.each("patches").stream().map(TrackedFields::take).toList());
    boolean onlyExisting = fields.flag("ignoreMissingComponents");
    putAny(
        changes,
        "components",
        fields.texts("components").stream()
            .filter(folder -> !onlyExisting || hasFolder.test(folder))
            .toList());
    fields.skip("forceCommonLabels", "forceCommonAnnotations", "commonAnnotationsEnvsubst");
    if (fields.skip("version")) {
      remarks.note("Slipway has one version of kustomize, so kustomize.version is left out.");
    }
    return changes;
  }

  private static Kustomize.Image image(String text, JsonNode kustomization) {
    Matcher parts = IMAGE.matcher(text);
    if (!parts.matches() || text.contains("*") || text.contains("ARGOCD_")) {
      throw new NotConvertible(
          "the image " + text + " is not of the form OLD=NEW:TAG. Write it out.");
    }
    String name = requireNonNullElse(parts.group(1), parts.group(2));
    // Argo CD replaces the kustomization's entry whole, and Slipway would keep its newName.
    boolean renamed =
        kustomization
            .path("images")
            .valueStream()
            .anyMatch(entry -> entry.path("name").asText().equals(name) && entry.has("newName"));
    return new Kustomize.Image(
        name,
        renamed || !name.equals(parts.group(2)) ? parts.group(2) : null,
        parts.group(3),
        parts.group(4));
  }
}
