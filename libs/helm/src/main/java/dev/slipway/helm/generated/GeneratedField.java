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

/** A field of a rendered object whose value the chart generates, in whole or in part. */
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

  /** Whether an embedded base64 part mixes fixed and generated text, and so is compared decoded. */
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
      List<String> samples =
          others.stream()
              .map(other -> other.at(pointer))
              .filter(other -> !other.equals(value))
              .map(JsonNode::asText)
              .toList();
      if (!samples.isEmpty()) {
        boolean base64 =
            (ObjectId.of(object).isSecret() && pointer.toString().startsWith("/data/"))
                || decode(value.asText()).startsWith("-----BEGIN ");
        UnaryOperator<String> plain = base64 ? GeneratedField::decode : UnaryOperator.identity();
        String own = plain.apply(value.asText());
        GeneratedText closed = GeneratedText.of(own, samples.stream().map(plain).toList());
        GeneratedText opened =
            GeneratedText.of(
                InnerBase64.open(own), samples.stream().map(plain).map(InnerBase64::open).toList());
        boolean nested =
            closed.slots().stream()
                .flatMap(slot -> InnerBase64.textIn(closed.tokens().get(slot)).stream())
                .anyMatch(
                    inner -> opened.values().stream().noneMatch(made -> made.contains(inner)));
        fields.add(
            new GeneratedField(
                pointer, base64, isStamp(object, pointer), nested ? opened : closed, nested));
      }
    }
    return fields;
  }

  public JsonPointer pointer() {
    return pointer;
  }

  /**
   * Whether it is meant to change so that Pods restart, like a checksum or a date in an annotation.
   * Any other generated field is meant to be kept.
   */
  public boolean isStamp() {
    return stamp;
  }

  /** Whether fixed letters seem to touch a generated part. It takes many renderings to be sure. */
  public boolean hasAffix() {
    return !text.affixes().isEmpty();
  }

  /** The generated parts of these fields. */
  public static List<String> valuesOf(Collection<GeneratedField> fields) {
    return fields.stream().flatMap(field -> field.text.values().stream()).toList();
  }

  /** The same field of another rendering of the object; empty if that has no such part. */
  public Optional<GeneratedField> movedTo(JsonNode from, JsonNode to) {
    JsonPointer there = FieldPointers.counterpart(from, pointer, to);
    return Optional.of(text.movedTo(plain(to.at(there))))
        .filter(moved -> !moved.slots().isEmpty())
        .map(moved -> new GeneratedField(there, base64, stamp, moved, nested));
  }

  /** For a name: maps each generated part to its replacement, which is built from the suffix. */
  public Map<String, String> renamed(String suffix) {
    Map<String, String> lasting = new HashMap<>();
    text.slots().forEach(slot -> lasting.put(text.value(slot), text.affix(slot).around(suffix)));
    return lasting;
  }

  /** The keys of a Secret's or a ConfigMap's data that hold generated values. */
  public static List<String> keysOf(List<GeneratedField> fields) {
    return fields.stream()
        .filter(field -> field.pointer.toString().startsWith("/data/"))
        .map(field -> field.pointer.last().getMatchingProperty())
        .toList();
  }

  /** The generated texts that an object has in these fields, to keep them out of messages. */
  public static Set<String> secretsIn(JsonNode object, List<GeneratedField> fields) {
    return fields.stream()
        .filter(field -> !field.stamp)
        .flatMap(field -> field.valuesIn(object, object).values().stream())
        .collect(toSet());
  }

  GeneratedText text() {
    return text;
  }

  /** The live object's value for each slot. */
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

  /** Makes the slots that hold one of these texts into fixed text; empty if no slot is left. */
  Optional<GeneratedField> settled(Map<String, String> lasting) {
    List<String> tokens = new ArrayList<>(text.tokens());
    SortedMap<Integer, GeneratedName> stems = new TreeMap<>(text.stems());
    text.stems()
        .forEach(
            (slot, stem) -> {
              String value = lasting.get(text.value(slot));
              if (value != null) {
                tokens.set(slot, stem.around(value));
                stems.remove(slot);
              }
            });
    return stems.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new GeneratedField(
                pointer, base64, stamp, new GeneratedText(tokens, stems, text.affixes()), nested));
  }

  private static boolean isStamp(JsonNode object, JsonPointer field) {
    String name = object.at(field.head()).path("name").asText();
    return IN_METADATA.matcher(field.toString()).matches()
        || (field.toString().contains("/env/") && RESTARTS.matcher(name).matches());
  }

  private String plain(JsonNode value) {
    String plain = base64 ? decode(value.asText("")) : value.asText("");
    return nested ? InnerBase64.open(plain) : plain;
  }

  // One character for each byte, so that a binary key survives the round trip.
  private static String decode(String encoded) {
    try {
      return new String(Base64.getDecoder().decode(encoded.replaceAll("[\r\n]", "")), ISO_8859_1);
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }
}
