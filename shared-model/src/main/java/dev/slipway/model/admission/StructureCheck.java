package dev.slipway.model.admission;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Default;
import dev.slipway.model.Durations;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.NotImplemented;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks JSON against a record type and fills in its defaults. Unlike a binder it goes on after a
 * fault and coerces nothing. A component is required unless it is nullable, a collection, or has a
 * {@link Default}. No message quotes a value, since a value may be a secret.
 */
public final class StructureCheck {
  static final String UNKNOWN_FIELD = "unknown field; ";

  /** What admission asks of a field. */
  public record Component(Type type, boolean required, @Nullable JsonNode fallback) {}

  private static final ClassValue<Map<String, Component>> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected Map<String, Component> computeValue(Class<?> type) {
          Map<String, Component> components = new LinkedHashMap<>();
          for (RecordComponent component : type.getRecordComponents()) {
            components.put(component.getName(), describe(component));
          }
          return components;
        }
      };

  private StructureCheck() {}

  /** The record, or empty if a fault was reported to the field. */
  public static <T> Optional<T> bind(JsonNode json, Class<T> type, Field field) {
    int before = field.faults().size();
    JsonNode filled = conform(json, type, field);
    return field.faults().size() == before && !field.isPastCounting()
        ? Optional.of(Json.read(filled, type))
        : Optional.empty();
  }

  public static Component describe(RecordComponent component) {
    Default fallback = component.getAnnotation(Default.class);
    boolean optional =
        component.getAnnotatedType().isAnnotationPresent(Nullable.class)
            || component.getType() == List.class
            || component.getType() == Map.class;
    return new Component(
        component.getGenericType(),
        !optional,
        fallback == null ? null : Json.read(fallback.value(), JsonNode.class));
  }

  private static JsonNode conform(JsonNode json, Type type, Field field) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      return generic.getRawType().equals(Map.class)
          ? map(json, arguments[1], field)
          : list(json, arguments[0], field);
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isRecord()) {
      return record(json, plain, field);
    }
    scalar(json, plain, field);
    return json;
  }

  private static JsonNode record(JsonNode json, Class<?> type, Field field) {
    if (!expect(json.isObject(), "a mapping", json, field)) {
      return json;
    }
    Map<String, Component> components = COMPONENTS.get(type);
    NotImplemented marker = type.getAnnotation(NotImplemented.class);
    List<String> planned = marker == null ? List.of() : List.of(marker.value());
    for (Map.Entry<String, JsonNode> given : json.properties()) {
      String name = given.getKey();
      if (planned.contains(name)) {
        field.at(name).reject("is not implemented yet");
      } else if (!components.containsKey(name) && !field.isPastCounting()) {
        List<String> known = Stream.concat(components.keySet().stream(), planned.stream()).toList();
        field.at(name).reject(UNKNOWN_FIELD + Suggestions.nearest(name, known));
      }
    }
    ObjectNode filled = Json.object();
    components.forEach(
        (name, component) -> {
          JsonNode value = json.get(name);
          // `key:` with nothing after it means "left out", except where any JSON is a value.
          if (value == null || (value.isNull() && !component.type().equals(JsonNode.class))) {
            value = component.fallback();
          }
          if (value != null) {
            filled.set(name, conform(value, component.type(), field.at(name)));
          } else if (component.required()) {
            field.at(name).reject("is required");
          }
        });
    return filled;
  }

  private static JsonNode list(JsonNode json, Type itemType, Field field) {
    ArrayNode filled = Json.mapper().createArrayNode();
    if (expect(json.isArray(), "a list", json, field)) {
      json.forEach(item -> filled.add(conform(item, itemType, field.at(filled.size()))));
    }
    return filled;
  }

  private static JsonNode map(JsonNode json, Type valueType, Field field) {
    ObjectNode filled = Json.object();
    if (expect(json.isObject(), "a mapping", json, field)) {
      json.properties()
          .forEach(
              entry ->
                  filled.set(
                      entry.getKey(),
                      conform(entry.getValue(), valueType, field.at(entry.getKey()))));
    }
    return filled;
  }

  private static void scalar(JsonNode json, Class<?> type, Field field) {
    if (type == String.class) {
      expect(json.isTextual(), "text", json, field);
    } else if (type == boolean.class || type == Boolean.class) {
      expect(json.isBoolean(), "true or false", json, field);
    } else if (type == int.class || type == Integer.class) {
      if (expect(json.isIntegralNumber(), "a whole number", json, field)) {
        field.require(json.canConvertToInt(), "is too large");
      }
    } else if (type == double.class || type == Double.class) {
      if (expect(json.isNumber(), "a number", json, field)) {
        field.require(Double.isFinite(json.asDouble()), "must be finite");
      }
    } else if (type == Duration.class) {
      field.require(
          json.isTextual() && Durations.parse(json.asText()).isPresent(),
          "must be a duration, such as 90s, 5m or 1h30m, and under "
              + Durations.format(Durations.TOO_LONG));
    } else if (type.isEnum()) {
      List<String> names =
          Arrays.stream(type.getEnumConstants())
              .map(constant -> Json.tree(constant).asText())
              .toList();
      field.require(
          json.isTextual() && names.contains(json.asText()),
          "must be one of " + String.join(", ", names));
    } else if (type == ObjectNode.class) {
      expect(json.isObject(), "a mapping", json, field);
    } else if (type != JsonNode.class) {
      throw new IllegalArgumentException("a spec cannot hold a " + type);
    }
  }

  private static boolean expect(boolean fits, String wanted, JsonNode json, Field field) {
    if (!fits) {
      boolean quotesWouldHelp = wanted.equals("text") && (json.isBoolean() || json.isNumber());
      field.reject(
          "must be "
              + wanted
              + ", not "
              + typeOf(json)
              + (quotesWouldHelp ? "; put it in quotes" : ""));
    }
    return fits;
  }

  private static String typeOf(JsonNode json) {
    return switch (json.getNodeType()) {
      case OBJECT -> "a mapping";
      case ARRAY -> "a list";
      case BOOLEAN -> "a boolean";
      case NUMBER -> json.isIntegralNumber() ? "a number" : "a fraction";
      case STRING -> "text";
      default -> "empty";
    };
  }
}
