package dev.slipway.helm.generated;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.Pointers;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A field of a rendered object that a chart has made up, in whole or in part. */
public final class GeneratedField {
  public static final String NAME = "/metadata/name";

  private static final Pattern IN_METADATA =
      Pattern.compile(".*/metadata/(annotations|labels)/[^/]*");
  private static final Pattern RESTARTS =
      Pattern.compile("(?i).*(checksum|config.?hash|restart|rollme|timestamp).*");

  private final JsonPointer pointer;
  private final boolean base64;
  private final boolean stamp;
  private final GeneratedText text;

  /** What all draws begin with, up to a hyphen. */
  private final String stem;

  private GeneratedField(
      JsonPointer pointer, boolean base64, boolean stamp, GeneratedText text, String stem) {
    this.stem = stem;
    this.pointer = pointer;
    this.base64 = base64;
    this.stamp = stamp;
    this.text = text;
  }

  /** The fields in which other renderings of an object, from the same input, differ from it. */
  public static List<GeneratedField> between(ObjectNode object, List<ObjectNode> others) {
    List<GeneratedField> fields = new ArrayList<>();
    if (others.stream().allMatch(object::equals)) {
      return fields;
    }
    for (JsonPointer pointer : Pointers.leaves(object, JsonNode::isValueNode)) {
      JsonNode value = object.at(pointer);
      List<String> draws =
          others.stream()
              .map(other -> other.at(pointer))
              .filter(other -> !other.equals(value))
              .map(JsonNode::asText)
              .toList();
      if (!draws.isEmpty()) {
        boolean base64 =
            (ObjectId.of(object).isSecret() && pointer.toString().startsWith("/data/"))
                || decode(value.asText()).startsWith("-----BEGIN ");
        UnaryOperator<String> plain = base64 ? GeneratedField::decode : UnaryOperator.identity();
        fields.add(
            new GeneratedField(
                pointer,
                base64,
                IN_METADATA.matcher(pointer.toString()).matches()
                    || (pointer.toString().contains("/env/")
                        && RESTARTS
                            .matcher(object.at(pointer.head()).path("name").asText())
                            .matches()),
                GeneratedText.of(plain.apply(value.asText()), draws.stream().map(plain).toList()),
                pointer.toString().equals(NAME) ? stemOf(value.asText(), draws) : ""));
      }
    }
    return fields;
  }

  public JsonPointer pointer() {
    return pointer;
  }

  /**
   * Whether it is there to change, as a checksum or a date in an annotation is, so that Pods
   * restart. Any other is there to last.
   */
  public boolean isStamp() {
    return stamp;
  }

  /** The same field of another rendering of the object; empty if that has no such part. */
  public Optional<GeneratedField> movedTo(JsonNode from, JsonNode to) {
    JsonPointer there = Pointers.counterpart(from, pointer, to);
    return Optional.of(text.movedTo(plain(to.at(there))))
        .filter(moved -> !moved.holes().isEmpty())
        .map(moved -> new GeneratedField(there, base64, stamp, moved, stem));
  }

  /** For a name: what each of its made-up parts is to be, so that the name ends in a suffix. */
  public Map<String, String> renamed(String suffix) {
    Map<String, String> lasting = new HashMap<>();
    text.holes()
        .forEach(hole -> lasting.put(text.tokens().get(hole), (hole == 0 ? stem : "") + suffix));
    return lasting;
  }

  GeneratedText text() {
    return text;
  }

  /** What the live object has in each hole. */
  Map<Integer, String> valuesIn(JsonNode live, JsonNode object) {
    return text.valuesIn(plain(live.at(Pointers.counterpart(object, pointer, live))));
  }

  void fill(ObjectNode object, IntFunction<String> value) {
    String filled = text.filled(value);
    JsonNode node =
        TextNode.valueOf(
            base64 ? Base64.getEncoder().encodeToString(filled.getBytes(ISO_8859_1)) : filled);
    if (object.at(pointer).isIntegralNumber() && filled.matches("-?\\d{1,18}")) {
      node = Json.read(filled, JsonNode.class);
    }
    Pointers.set(object, pointer, node);
  }

  /** With the holes that hold one of these texts closed for good; empty if none is left. */
  Optional<GeneratedField> settled(Map<String, String> lasting) {
    List<String> tokens = new ArrayList<>(text.tokens());
    Set<Integer> holes = new TreeSet<>(text.holes());
    for (int hole : text.holes()) {
      if (lasting.containsKey(tokens.get(hole))) {
        tokens.set(hole, lasting.get(tokens.get(hole)));
        holes.remove(hole);
      }
    }
    return holes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new GeneratedField(pointer, base64, stamp, new GeneratedText(tokens, holes), stem));
  }

  private static String stemOf(String text, List<String> draws) {
    int end = text.lastIndexOf('-');
    if (end < 0) {
      return "";
    }
    String stem = text.substring(0, end + 1);
    return draws.stream().allMatch(draw -> draw.startsWith(stem))
        ? stem
        : stemOf(text.substring(0, end), draws);
  }

  private String plain(JsonNode value) {
    return base64 ? decode(value.asText("")) : value.asText("");
  }

  // One character for each byte, so that a key that is no text comes back as it was.
  private static String decode(String encoded) {
    try {
      return new String(Base64.getDecoder().decode(encoded.replaceAll("[\r\n]", "")), ISO_8859_1);
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }
}
