package dev.slipway.model.kinds.cluster;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a Talos machine config is made.
 *
 * @param generateType which config is generated; left out, it follows the Machine's role
 * @param data a whole config; the gateway moves it into a Secret and sets {@code dataFrom}
 * @param dataFrom the key of a Secret that holds a whole config
 * @param strategicPatches patches in Talos' own format, applied after the {@code configPatches}.
 *     One that holds secrets can name the key of a Secret instead, in {@code dataFrom}.
 */
public record TalosConfig(
    @Nullable GenerateType generateType,
    @Nullable String data,
    @Nullable SecretKeyRef dataFrom,
    List<Patch> configPatches,
    List<JsonNode> strategicPatches) {

  private static final String DATA_FROM = "dataFrom";

  /** Which config is generated, if any. */
  public enum GenerateType {
    CONTROLPLANE,
    WORKER,
    NONE;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * An RFC 6902 operation on the v1alpha1 document.
   *
   * @param path the field, as an RFC 6901 pointer
   * @param from for move and copy, the field to take
   * @param value for add, replace and test, the value
   */
  public record Patch(Op op, String path, @Nullable String from, @Nullable JsonNode value) {
    private static final Pattern BAD_ESCAPE = Pattern.compile("~(?![01])");

    /** The six operations. */
    public enum Op {
      ADD,
      REMOVE,
      REPLACE,
      MOVE,
      COPY,
      TEST;

      @JsonValue
      public String wireName() {
        return name().toLowerCase(Locale.ROOT);
      }
    }

    void check(Field patch) {
      pointer(path, patch.at("path"));
      operand(from != null, op == Op.MOVE || op == Op.COPY, patch.at("from"));
      operand(value != null, op == Op.ADD || op == Op.REPLACE || op == Op.TEST, patch.at("value"));
      if (from != null) {
        pointer(from, patch.at("from"));
      }
    }

    private void operand(boolean given, boolean needed, Field field) {
      field.require(
          given == needed, (needed ? "is required for " : "has no meaning for ") + op.wireName());
    }

    private static void pointer(String text, Field field) {
      field.require(
          text.startsWith("/") && !BAD_ESCAPE.matcher(text).find(),
          "must be a JSON pointer, such as /cluster/network/cni");
    }
  }

  void check(MachineSpec.Role role, Field config) {
    if (generateType == GenerateType.NONE) {
      config.require(
          (data == null) != (dataFrom == null),
          "needs exactly one of data and dataFrom when generateType is none");
      config
          .at("configPatches")
          .require(configPatches.isEmpty(), "would have no effect when generateType is none");
      config
          .at("strategicPatches")
          .require(
              strategicPatches.isEmpty(),
              "would have no effect when generateType is none; a Machine's extraPatches would");
    } else {
      config.at("data").require(data == null, "would have no effect unless generateType is none");
      config
          .at("dataFrom")
          .require(dataFrom == null, "would have no effect unless generateType is none");
      config
          .at("generateType")
          .require(
              generateType == null || generateType.wireName().equals(role.wireName()),
              "must be " + role.wireName() + " or none, to fit the role");
    }
    if (dataFrom != null) {
      dataFrom.check(config.at("dataFrom"));
    }
    config.at("configPatches").each(configPatches, Patch::check);
    config.at("strategicPatches").each(strategicPatches, TalosConfig::checkStrategic);
  }

  /** Where a strategic patch is kept, if it only names a Secret. */
  public static Optional<SecretKeyRef> secretOf(JsonNode patch) {
    return Optional.ofNullable(patch.get(DATA_FROM))
        .map(from -> new SecretKeyRef(from.path("name").asText(), from.path("key").asText()));
  }

  /** Whether any of these parts of specs takes a config or a patch from a Secret. */
  public static boolean namesSecret(Object... parts) {
    return Json.tree(parts).findValue(DATA_FROM) != null;
  }

  static void checkStrategic(JsonNode patch, Field field) {
    field.require(patch.isObject() || patch.isTextual(), "must be a mapping, or YAML text");
    field.require(!patch.has("op"), "is an RFC 6902 operation; those go under configPatches");
    if (patch.has(DATA_FROM)) {
      JsonNode from = patch.path(DATA_FROM);
      boolean wellFormed =
          patch.size() == 1
              && from.size() == 2
              && from.path("name").isTextual()
              && from.path("key").isTextual();
      field.require(wellFormed, "must be {dataFrom: {name: SECRET, key: KEY}}, and nothing else");
      if (wellFormed) {
        secretOf(patch).orElseThrow().check(field.at(DATA_FROM));
      }
    }
  }

  @Override
  public String toString() {
    return "TalosConfig[generateType=" + generateType + "]";
  }
}
