package dev.slipway.cli.importer.argocd;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSetting;
import dev.slipway.model.kinds.addon.AddonSetValues;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a source's chart is rendered.
 *
 * @param valueFiles as Argo CD has them
 * @param values its values, with its parameters laid over them
 */
record ArgoHelm(
    String releaseName, List<String> valueFiles, boolean filesMayBeMissing, ObjectNode values) {
  /** Not the {@code $name/} with which a values file names another source. */
  private static final Pattern VARIABLE =
      Pattern.compile("(?!^\\$(?!ARGOCD_)[-\\w]+/)\\$(?:\\$|(\\w+|\\{\\w+}))");

  static ArgoHelm of(TrackedFields helm, String application, String namespace, Remarks remarks) {
    helm.skip("version", "skipTests");
    if (helm.skip("passCredentials", "skipSchemaValidation")) {
      remarks.leftOver(
          "Slipway checks a chart's schema, and sends a login only to the repository's host. Check that the chart renders.");
    }
    Map<String, String> environment =
        Map.of("ARGOCD_APP_NAME", application, "ARGOCD_APP_NAMESPACE", namespace);
    List<String> files =
        helm.texts("valueFiles").stream()
            .map(file -> expanded(file, environment, remarks))
            .toList();
    ObjectNode values = values(helm);
    for (TrackedFields parameter : helm.each("parameters")) {
      String name = parameter.text("name");
      JsonNode value = TextNode.valueOf(expanded(parameter.text("value"), environment, remarks));
      try {
        AddonSetSetting setting = AddonSetSetting.of(name, value);
        if (name.contains("[") && !files.isEmpty()) {
          remarks.hold(
              "the parameter "
                  + name
                  + " would replace a whole list of its values files. Write that list out in values.");
        }
        (parameter.flag("forceString")
                ? new AddonSetSetting(name, setting.path(), asTexts(setting.value(), value))
                : setting)
            .writeTo(values);
      } catch (IllegalArgumentException e) {
        throw new NotConvertible("the parameter " + name + " " + e.getMessage() + ".");
      }
    }
    return new ArgoHelm(
        helm.text("releaseName", application), files, helm.flag("ignoreMissingValueFiles"), values);
  }

  private static JsonNode asTexts(JsonNode typed, JsonNode given) {
    if (typed.isArray()) {
      return Json.tree(typed.valueStream().map(JsonNode::asText).toList());
    }
    return typed.isTextual() ? typed : given;
  }

  /** Argo CD does not merge the two: {@code valuesObject} hides {@code values}. */
  private static ObjectNode values(TrackedFields helm) {
    String text = helm.text("values");
    if (helm.take("valuesObject") instanceof ObjectNode object) {
      return object.deepCopy();
    }
    try {
      return AddonSetValues.read(text);
    } catch (IllegalArgumentException e) {
      throw new NotConvertible("helm.values " + e.getMessage() + ". Correct it.");
    }
  }

  /** Expands what is known offline of Argo CD's build environment. */
  private static String expanded(String text, Map<String, String> environment, Remarks remarks) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            found -> {
              String value =
                  found.group(1) == null
                      ? "$"
                      : environment.get(found.group(1).replaceAll("[{}]", ""));
              if (value == null) {
                remarks.hold(
                    "Argo CD expands "
                        + found.group()
                        + ", and Slipway does not. Write its value.");
              }
              return Matcher.quoteReplacement(requireNonNullElse(value, found.group()));
            });
  }
}
