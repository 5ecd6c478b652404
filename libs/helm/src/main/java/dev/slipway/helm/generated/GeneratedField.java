package dev.slipway.helm.generated;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.FieldPointers;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A field of a rendered object that a chart has made up, in whole or in part. */
public final class GeneratedField {
  public static final String NAME = "/metadata/name";

  private static final Pattern IN_METADATA =
      Pattern.compile(".*/metadata/(annotations|labels)/[^/]*");
  private static final Pattern RESTARTS =
      Pattern.compile(
          "(?i).*(checksum|config.?hash).*|(?!.*(key|secret|passw|token|salt)).*(restart|rollme|timestamp).*");

  private final JsonPointer pointer;
  private final boolean base64;
  private final boolean stamp;
  private final GeneratedText text;

  /** Whether a part in base64 has fixed text around what is made up, and so is read decoded. */
  private final boolean nested;

  private GeneratedField(
      JsonPointer pointer, boolean base64, boolean stamp, GeneratedText text, boolean nested) {
    this.nested = nested;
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
    for (JsonPointer pointer : FieldPointers.leaves(object, JsonNode::isValueNode)) {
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
        String own = plain.apply(value.asText());
        GeneratedText closed = GeneratedText.of(own, draws.stream().map(plain).toList());
        GeneratedText opened =
            GeneratedText.of(
                InnerBase64.open(own), draws.stream().map(plain).map(InnerBase64::open).toList());
        boolean nested =
            closed.holes().stream()
                .flatMap(hole -> InnerBase64.textIn(closed.tokens().get(hole)).stream())
                .anyMatch(
                    inner -> opened.values().stream().noneMatch(made -> made.contains(inner)));
        fields.add(
            new GeneratedField(
                pointer,
                base64,
                IN_METADATA.matcher(pointer.toString()).matches()
                    || (pointer.toString().contains("/env/")
                        && RESTARTS
                            .matcher(object.at(pointer.head()).path("name").asText())
                            .matches()),
                nested ? opened : closed,
                nested));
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

  /** Whether fixed letters seem to touch what is made up. It takes many draws to be sure. */
  public boolean hasAffix() {
    return !text.affixes().isEmpty();
  }

  /** What is made up in these fields. */
  public static List<String> valuesOf(Collection<GeneratedField> fields) {
    return fields.stream().flatMap(field -> field.text.values().stream()).toList();
  }

  /** The same field of another rendering of the object; empty if that has no such part. */
  public Optional<GeneratedField> movedTo(JsonNode from, JsonNode to) {
    JsonPointer there = FieldPointers.counterpart(from, pointer, to);
    return Optional.of(text.movedTo(plain(to.at(there))))
        .filter(moved -> !moved.holes().isEmpty())
        .map(moved -> new GeneratedField(there, base64, stamp, moved, nested));
  }

  /** For a name: what each of its made-up parts is to be, so that the name ends in a suffix. */
  public Map<String, String> renamed(String suffix) {
    Map<String, String> lasting = new HashMap<>();
    text.holes().forEach(hole -> lasting.put(text.value(hole), text.affix(hole).around(suffix)));
    return lasting;
  }

  /** The keys of a Secret or a ConfigMap under which a value is made up to last. */
  public static List<String> keysOf(List<GeneratedField> fields) {
    return fields.stream()
        .filter(field -> field.pointer.toString().startsWith("/data/"))
        .map(field -> field.pointer.last().getMatchingProperty())
        .toList();
  }

  /** The made-up texts that an object has now in these fields, to keep them out of messages. */
  public static Set<String> secretsIn(JsonNode object, List<GeneratedField> fields) {
    return fields.stream()
        .filter(field -> !field.stamp)
        .flatMap(field -> field.valuesIn(object, object).values().stream())
        .collect(toSet());
  }

  GeneratedText text() {
    return text;
  }

  /** What the live object has in each hole. */
  Map<Integer, String> valuesIn(JsonNode live, JsonNode object) {
    return text.valuesIn(textIn(live, object));
  }

  /** The live object's text in this field; empty if it has none. */
  String textIn(JsonNode live, JsonNode object) {
    return plain(live.at(FieldPointers.counterpart(object, pointer, live)));
  }

  GeneratedField fittedTo(JsonNode live, JsonNode object) {
    return new GeneratedField(pointer, base64, stamp, text.fittedTo(textIn(live, object)), nested);
  }

  void fill(ObjectNode object, IntFunction<String> value) {
    String filled = InnerBase64.close(text.filled(value));
    JsonNode node =
        TextNode.valueOf(
            base64 ? Base64.getEncoder().encodeToString(filled.getBytes(ISO_8859_1)) : filled);
    if (object.at(pointer).isIntegralNumber() && filled.matches("-?\\d{1,18}")) {
      node = Json.read(filled, JsonNode.class);
    }
    FieldPointers.set(object, pointer, node);
  }

  /** With the holes that hold one of these texts closed for good; empty if none is left. */
  Optional<GeneratedField> settled(Map<String, String> lasting) {
    List<String> tokens = new ArrayList<>(text.tokens());
    SortedMap<Integer, GeneratedName> stems = new TreeMap<>(text.stems());
    text.stems()
        .forEach(
            (hole, stem) -> {
              String value = lasting.get(text.value(hole));
              if (value != null) {
                tokens.set(hole, stem.around(value));
                stems.remove(hole);
              }
            });
    return stems.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new GeneratedField(
                pointer, base64, stamp, new GeneratedText(tokens, stems, text.affixes()), nested));
  }

  private String plain(JsonNode value) {
    String plain = base64 ? decode(value.asText("")) : value.asText("");
    return nested ? InnerBase64.open(plain) : plain;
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
