package dev.slipway.talos.importer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The strategic patches that turn one config into another.
 *
 * @param open those that may stand in a spec
 * @param secret those that may hold a secret; they come last
 */
record PatchSet(List<JsonNode> open, List<JsonNode> secret) {
  /** Both configs are documents by their name. */
  static PatchSet between(Map<String, JsonNode> from, Map<String, JsonNode> to) {
    PatchSet patches = new PatchSet(new ArrayList<>(), new ArrayList<>());
    from.forEach(
        (name, document) -> {
          if (!to.containsKey(name)) {
            patches.open.add(headerOf(document).put("$patch", "delete"));
          }
        });
    to.forEach(
        (name, document) -> {
          JsonNode before = from.get(name);
          if (before == null) {
            patches.add(document);
          } else {
            patches.change(before, document);
          }
        });
    return patches;
  }

  private void change(JsonNode before, JsonNode after) {
    ObjectNode deletions = Json.object();
    ObjectNode additions = Json.object();
    compare(before, after, deletions, additions);
    if (!deletions.isEmpty()) {
      open.add(headerOf(after).setAll(deletions));
    }
    if (after.has("kind") && !additions.isEmpty()) {
      add(headerOf(after).setAll(additions));
    } else if (!additions.isEmpty()) {
      addBySection(additions);
    }
  }

  private void add(JsonNode document) {
    (SecretSettings.mayBeIn("", document) ? secret : open).add(document);
  }

  /** A password in one section of the v1alpha1 document does not hide the others. */
  private void addBySection(ObjectNode additions) {
    ObjectNode shown = Json.object();
    ObjectNode hidden = Json.object();
    additions.forEachEntry(
        (outer, sections) -> {
          if (sections.isObject()) {
            sections.forEachEntry(
                (name, value) ->
                    (SecretSettings.mayBeIn(name, value) ? hidden : shown)
                        .withObjectProperty(outer)
                        .set(name, value));
          } else {
            shown.set(outer, sections);
          }
        });
    if (!shown.isEmpty()) {
      open.add(shown);
    }
    if (!hidden.isEmpty()) {
      secret.add(hidden);
    }
  }

  private static void compare(
      JsonNode before, JsonNode after, ObjectNode deletions, ObjectNode additions) {
    before.forEachEntry(
        (key, old) -> {
          if (!old.isNull() && !after.hasNonNull(key)) {
            deletions.putObject(key).put("$patch", "delete");
          }
        });
    after.forEachEntry(
        (key, value) -> {
          JsonNode old = before.path(key);
          if (old.equals(value) || value.isNull()) {
            return;
          }
          // Talos replaces a certificate and its key together.
          if (old.isObject() && value.isObject() && !value.has("crt")) {
            compare(old, value, deletions.putObject(key), additions.putObject(key));
            Stream.of(deletions, additions)
                .filter(patch -> patch.path(key).isEmpty())
                .forEach(patch -> patch.remove(key));
            return;
          }
          if (!overwrites(old, value)) {
            deletions.putObject(key).put("$patch", "delete");
          }
          additions.set(key, value);
        });
  }

  /** A patch appends to a list, and its "" or 0 changes nothing. */
  private static boolean overwrites(JsonNode old, JsonNode value) {
    if (old.isMissingNode() || old.isNull() || old.isContainerNode()) {
      return old.isEmpty();
    }
    return old.getNodeType() == value.getNodeType() && !Set.of("", "0").contains(value.asText());
  }

  private static ObjectNode headerOf(JsonNode document) {
    return ((ObjectNode) document).deepCopy().retain("apiVersion", "kind", "name");
  }

  @Override
  public String toString() {
    return "PatchSet";
  }
}
