package dev.slipway.cli.importer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A part of an object that remembers which fields were read, so that none is dropped unseen. */
public final class TrackedFields {
  private final JsonNode node;
  private final String path;
  private final Set<String> taken;

  private TrackedFields(JsonNode node, String path, Set<String> taken) {
    this.node = node;
    this.path = path;
    this.taken = taken;
  }

  public static TrackedFields of(JsonNode node, String path) {
    return new TrackedFields(node, path, new HashSet<>());
  }

  public static TrackedFields specOf(DeclaredObject object) {
    return of(object.json().path("spec"), "spec");
  }

  /** Dots in a field's name lead into mappings. */
  public TrackedFields at(String field) {
    return new TrackedFields(node.at("/" + field.replace('.', '/')), path + "." + field, taken);
  }

  /** The value, which now counts as read with all that it holds. */
  public JsonNode take() {
    taken.add(path);
    return node;
  }

  public JsonNode take(String field) {
    return at(field).take();
  }

  /** Marks fields that have no effect in Slipway, and tells whether any was set. */
  public boolean skip(String... fields) {
    return Stream.of(fields).filter(field -> isSet(take(field))).count() > 0;
  }

  public boolean exists(String field) {
    JsonNode value = at(field).node;
    return !value.isMissingNode() && !value.isNull();
  }

  public String text(String field) {
    return text(field, "");
  }

  public String text(String field, String otherwise) {
    String text = at(field).node.isContainerNode() ? "" : take(field).asText("");
    return text.isEmpty() ? otherwise : text;
  }

  public boolean flag(String field) {
    return text(field).equals("true");
  }

  public List<TrackedFields> each(String field) {
    TrackedFields list = at(field);
    return IntStream.range(0, list.node.isArray() ? list.node.size() : 0)
        .mapToObj(i -> new TrackedFields(list.node.get(i), list.path + "[" + i + "]", taken))
        .toList();
  }

  public List<String> texts(String field) {
    return each(field).stream().map(item -> item.take().asText()).toList();
  }

  /** The paths of the fields that are set and were not read. */
  public List<String> unread() {
    if (taken.contains(path) || !isSet(node)) {
      return List.of();
    }
    if (!node.isContainerNode()
        || taken.stream()
            .noneMatch(read -> read.startsWith(path + ".") || read.startsWith(path + "["))) {
      return List.of(path);
    }
    List<String> unread = new ArrayList<>();
    node.forEachEntry(
        (key, value) -> unread.addAll(new TrackedFields(value, path + "." + key, taken).unread()));
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      unread.addAll(new TrackedFields(node.get(i), path + "[" + i + "]", taken).unread());
    }
    return unread;
  }

  // In both tools' APIs, false and empty mean the same as left out.
  private static boolean isSet(JsonNode value) {
    return value.isContainerNode()
        ? value.valueStream().anyMatch(TrackedFields::isSet)
        : !value.asText("").isEmpty() && !value.equals(BooleanNode.FALSE);
  }
}
