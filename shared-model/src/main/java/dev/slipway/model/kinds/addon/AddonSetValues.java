package dev.slipway.model.kinds.addon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Field;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Merges the values of a release as Helm merges its {@code --values} and {@code --set}. */
public final class AddonSetValues {
  /** An index pads its list with nulls, so that a short key can make thousands of them. */
  private static final int MOST_LIST_PLACES = 100_000;

  /** As much as a Secret holds, also with its aliases expanded. */
  private static final InputLimits VALUES_FILE =
      new InputLimits(
          InputLimits.DEFAULT.resourceBytes(),
          1024 * 1024,
          InputLimits.DEFAULT.documents(),
          InputLimits.DEFAULT.depth(),
          InputLimits.DEFAULT.values());

  private AddonSetValues() {}

  /** Everything that the spec gives, on top of the values from its Secrets. */
  public static ObjectNode merged(List<ObjectNode> fromSecrets, Release release) {
    ObjectNode all = Json.object();
    fromSecrets.forEach(values -> merge(all, values));
    if (release.valuesYaml() != null) {
      merge(all, read(release.valuesYaml()));
    }
    merge(all, release.values());
    settings(release).forEach(setting -> setting.writeTo(all));
    return all;
  }

  /** The entries of {@code set} by key, so that the order of a mapping's keys decides nothing. */
  public static List<AddonSetSetting> settings(Release release) {
    return new TreeMap<>(release.set())
        .entrySet().stream()
            .map(entry -> AddonSetSetting.of(entry.getKey(), entry.getValue()))
            .toList();
  }

  /**
   * A values file.
   *
   * @throws IllegalArgumentException saying what is wrong with it, without quoting it
   */
  public static ObjectNode read(String yaml) {
    ObjectNode all = Json.object();
    mappings(yaml).forEach(document -> merge(all, (ObjectNode) document.content()));
    return all;
  }

  private static List<Document> mappings(String yaml) {
    List<Document> documents;
    try {
      documents = Documents.read(yaml.getBytes(UTF_8), VALUES_FILE);
    } catch (UnreadableText e) {
      throw new IllegalArgumentException(
          e.isPastLimit()
              ? "is too much: " + e.getMessage()
              : "is not valid YAML, at its line " + e.line());
    }
    if (documents.stream().anyMatch(document -> document.type() != JsonNodeType.OBJECT)) {
      throw new IllegalArgumentException("must hold a mapping, as a values file does");
    }
    return documents;
  }

  static void check(Release release, Field field) {
    String yaml = release.valuesYaml();
    if (yaml != null) {
      rejectFault(field.at("valuesYaml"), () -> mappings(yaml));
    }
    List<AddonSetSetting> settings = new ArrayList<>();
    release
        .set()
        .forEach(
            (key, value) ->
                rejectFault(
                    field.at("set").at(key), () -> settings.add(AddonSetSetting.of(key, value))));
    field
        .at("set")
        .require(
            settings.stream().mapToLong(AddonSetSetting::sumOfIndexes).sum() <= MOST_LIST_PLACES,
            "has indexes that add up to more than the limit of "
                + MOST_LIST_PLACES
                + "; put long lists under values");
  }

  private static void rejectFault(Field field, Runnable reading) {
    try {
      reading.run();
    } catch (IllegalArgumentException e) {
      field.reject(String.valueOf(e.getMessage()));
    }
  }

  // A null is kept, since it tells Helm to drop the chart's default.
  private static void merge(ObjectNode base, ObjectNode top) {
    for (Map.Entry<String, JsonNode> entry : top.properties()) {
      if (base.get(entry.getKey()) instanceof ObjectNode below
          && entry.getValue() instanceof ObjectNode above) {
        merge(below, above);
      } else {
        base.set(entry.getKey(), entry.getValue().deepCopy());
      }
    }
  }
}
