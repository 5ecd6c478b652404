package dev.slipway.cli.importer.flux;

import static dev.slipway.cli.importer.ImportedSpec.putAny;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSetting;
import dev.slipway.model.kinds.addon.AddonSetValues;
import dev.slipway.model.kinds.fleet.Placeholders;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Converts a HelmRelease's {@code values} and {@code valuesFrom}, and keeps what wins over what.
 */
final class FluxValues {
  private FluxValues() {}

  static void putInto(ObjectNode target, TrackedFields spec, FluxContext context, Remarks remarks) {
    String namespace = FluxIndex.namespaceOf(remarks.subject());
    List<TrackedFields> references = spec.each("valuesFrom");
    // Slipway's values win over every Secret, so a ConfigMap that a Secret overrides is copied too.
    int lastCopied = -1;
    for (int i = 0; i < references.size(); i++) {
      if (references.get(i).text("targetPath").isEmpty()
          && configMap(references.get(i), context, remarks).isEmpty()) {
        lastCopied = i;
      }
    }
    List<ObjectNode> valuesFrom = new ArrayList<>();
    JsonNode values = Json.object();
    for (int i = 0; i < references.size(); i++) {
      TrackedFields reference = references.get(i);
      String key = reference.text("valuesKey", "values.yaml");
      Optional<DeclaredObject> configMap = configMap(reference, context, remarks);
      boolean optional = reference.flag("optional");
      if (!reference.text("targetPath").isEmpty()
          || (optional && configMap.isPresent() && !configMap.get().json().path("data").has(key))) {
        continue;
      }
      if (i > lastCopied) {
        values = Placeholders.merged(values, valuesFile(configMap.orElseThrow(), key, remarks));
      } else {
        valuesFrom.add(
            context
                .secrets()
                .copyOf(reference.text("kind"), namespace, reference.text("name"))
                .put("key", key));
        if (optional) {
          remarks.note(
              "%s is optional for Flux. If the cluster lacks it, remove its copy from valuesFrom."
                  .formatted(FluxIndex.keyOf(reference, "", remarks.subject())));
        }
      }
    }
    if (spec.take("values") instanceof ObjectNode own) {
      values = Placeholders.merged(values, own);
    }
    ObjectNode all = values.deepCopy();
    for (TrackedFields reference : references) {
      if (!reference.text("targetPath").isEmpty()) {
        setSingleValue(reference, all, context, remarks).ifPresent(valuesFrom::add);
      }
    }
    if (all.toString().contains("ENC[AES256_GCM,")) {
      throw new NotConvertible(
          "its values are encrypted. Move them to a Secret, and name that in valuesFrom.");
    }
    putAny(target, "valuesFrom", valuesFrom);
    putAny(target, "values", all);
  }

  private static Optional<DeclaredObject> configMap(
      TrackedFields reference, FluxContext context, Remarks remarks) {
    return context
        .index()
        .find(FluxIndex.keyOf(reference, "", remarks.subject()))
        .filter(found -> found.kind().equals("ConfigMap") && !found.json().has("sops"));
  }

  private static String entry(DeclaredObject configMap, String key, Remarks remarks) {
    if (!configMap.json().path("data").has(key)) {
      throw new NotConvertible(
          "%s in %s has no key %s. Correct valuesFrom."
              .formatted(configMap.title(), configMap.file(), key));
    }
    remarks.note(
        "The values of %s are now in the spec of the release. Edit them there."
            .formatted(configMap.title()));
    return configMap.json().path("data").path(key).asText();
  }

  private static ObjectNode valuesFile(DeclaredObject configMap, String key, Remarks remarks) {
    try {
      return AddonSetValues.read(entry(configMap, key, remarks));
    } catch (IllegalArgumentException e) {
      throw new NotConvertible(
          "%s of %s in %s %s.".formatted(key, configMap.title(), configMap.file(), e.getMessage()));
    }
  }

  /** Sets the value of a {@code targetPath}, or returns the Secret that has to hold it. */
  private static Optional<ObjectNode> setSingleValue(
      TrackedFields reference, ObjectNode values, FluxContext context, Remarks remarks) {
    String path = reference.text("targetPath");
    String key = reference.text("valuesKey", "values.yaml");
    boolean literal = reference.flag("literal");
    Optional<DeclaredObject> configMap = configMap(reference, context, remarks);
    if (configMap.isPresent()
        && reference.flag("optional")
        && !configMap.get().json().path("data").has(key)) {
      return Optional.empty();
    }
    String text = configMap.map(found -> entry(found, key, remarks)).orElse("");
    AddonSetSetting setting;
    try {
      setting = AddonSetSetting.of(path, TextNode.valueOf(text));
    } catch (IllegalArgumentException e) {
      throw new NotConvertible("the targetPath " + path + " " + e.getMessage() + ".");
    }
    if (configMap.isPresent()) {
      boolean quoted = !literal && text.matches("(?s)'.*'|\".*\"");
      JsonNode value =
          quoted
              ? TextNode.valueOf(text.replaceAll("^['\"]+|['\"]+\\z", ""))
              : literal ? TextNode.valueOf(text) : setting.value();
      new AddonSetSetting(path, setting.path(), value).writeTo(values);
      return Optional.empty();
    }
    if (path.contains("[")) {
      remarks.hold(
          "the targetPath "
              + path
              + " is in a list. Move that whole list from values to the Secret in valuesFrom.");
    } else if (new AddonSetSetting(
                path, setting.path().subList(0, setting.path().size() - 1), values)
            .in(values)
        instanceof ObjectNode parent) {
      parent.remove(((AddonSetSetting.Name) setting.path().get(setting.path().size() - 1)).name());
    }
    ObjectNode secret = context.secrets().newSecret(remarks.subject().name() + "-" + path);
    remarks.note(
        "Create the Secret %s in the management cluster. Its key values.yaml is a values file that sets %s to the key %s of %s."
            .formatted(
                secret.path("name").asText(),
                path,
                key,
                FluxIndex.keyOf(reference, "", remarks.subject())));
    return Optional.of(secret.put("key", "values.yaml"));
  }
}
