package dev.slipway.model.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.SetOnce;
import dev.slipway.model.admission.StructureCheck;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The JSON form of a type of the model. Every schema, and {@code slipway explain}, is made of
 * these.
 *
 * @param members a record's fields, by name
 * @param element what a list or a map holds
 * @param choices the values of a choice, each with its description if it has one
 */
public record TypeSchema(
    Form form,
    String description,
    Map<String, Member> members,
    @Nullable TypeSchema element,
    Map<String, String> choices) {

  /** What sort of value it is. */
  public enum Form {
    TEXT,
    BOOLEAN,
    INTEGER,
    NUMBER,
    DURATION,
    TIME,
    CHOICE,
    RECORD,
    LIST,
    MAP,
    /** A mapping with any content. */
    OBJECT,
    ANY
  }

  /**
   * A field of a record.
   *
   * @param fallback what it gets when it is left out
   */
  public record Member(
      TypeSchema type,
      String description,
      boolean required,
      @Nullable JsonNode fallback,
      boolean immutable) {
    static Member required(TypeSchema type, String description) {
      return new Member(type, description, true, null, false);
    }

    static Member optional(TypeSchema type, String description) {
      return new Member(type, description, false, null, false);
    }

    /** Its own description, or else that of what it holds. */
    public String summary() {
      return description.isEmpty() ? type.innermost().description() : description;
    }
  }

  private static final Map<Class<?>, Form> PLAIN =
      Map.ofEntries(
          Map.entry(String.class, Form.TEXT),
          Map.entry(boolean.class, Form.BOOLEAN),
          Map.entry(Boolean.class, Form.BOOLEAN),
          Map.entry(int.class, Form.INTEGER),
          Map.entry(Integer.class, Form.INTEGER),
          Map.entry(long.class, Form.INTEGER),
          Map.entry(Long.class, Form.INTEGER),
          Map.entry(double.class, Form.NUMBER),
          Map.entry(Double.class, Form.NUMBER),
          Map.entry(Duration.class, Form.DURATION),
          Map.entry(Instant.class, Form.TIME),
          Map.entry(ObjectNode.class, Form.OBJECT),
          Map.entry(JsonNode.class, Form.ANY));

  /** A type variable stands for any value. */
  public static TypeSchema of(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      TypeSchema element = of(arguments[arguments.length - 1]);
      return generic.getRawType().equals(Map.class)
          ? new TypeSchema(Form.MAP, "", Map.of(), element, Map.of())
          : listOf(element);
    }
    if (!(type instanceof Class<?> plain)) {
      return of(JsonNode.class);
    }
    if (plain.isRecord()) {
      return ofRecord(plain);
    }
    if (plain.isEnum()) {
      Map<String, String> choices = new LinkedHashMap<>();
      for (Object constant : plain.getEnumConstants()) {
        choices.put(Json.tree(constant).asText(), Descriptions.of((Enum<?>) constant));
      }
      return new TypeSchema(Form.CHOICE, Descriptions.of(plain), Map.of(), null, choices);
    }
    Form form = requireNonNull(PLAIN.get(plain), () -> "the model cannot hold a " + plain);
    return new TypeSchema(form, "", Map.of(), null, Map.of());
  }

  public static TypeSchema listOf(TypeSchema element) {
    return new TypeSchema(Form.LIST, "", Map.of(), element, Map.of());
  }

  /** Text that can have only this value. */
  public static TypeSchema constant(String value) {
    return new TypeSchema(Form.CHOICE, "", Map.of(), null, Map.of(value, ""));
  }

  /** What its lists and maps hold in the end; itself if it is neither. */
  public TypeSchema innermost() {
    return element == null ? this : element.innermost();
  }

  /** This record, with one of its fields narrowed to a type. */
  public TypeSchema with(String name, TypeSchema type) {
    Member old = member(name);
    return with(
        name, new Member(type, old.description(), old.required(), old.fallback(), old.immutable()));
  }

  TypeSchema with(String name, Member member) {
    Map<String, Member> changed = new LinkedHashMap<>(members);
    changed.put(name, member);
    return new TypeSchema(form, description, changed, element, choices);
  }

  TypeSchema without(String... names) {
    Map<String, Member> kept = new LinkedHashMap<>(members);
    kept.keySet().removeAll(Set.of(names));
    return new TypeSchema(form, description, kept, element, choices);
  }

  TypeSchema describedAs(String text) {
    return new TypeSchema(form, text, members, element, choices);
  }

  Member member(String name) {
    return requireNonNull(members.get(name), name);
  }

  private static TypeSchema ofRecord(Class<?> type) {
    Map<String, String> descriptions = Descriptions.ofComponents(type);
    Map<String, Member> members = new LinkedHashMap<>();
    for (RecordComponent component : type.getRecordComponents()) {
      JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
      JsonInclude written = component.getAccessor().getAnnotation(JsonInclude.class);
      StructureCheck.Component rule = StructureCheck.describe(component);
      boolean required =
          written == null
              ? rule.required() && rule.fallback() == null
              : written.value() == JsonInclude.Include.ALWAYS;
      members.put(
          renamed == null ? component.getName() : renamed.value(),
          new Member(
              of(rule.type()),
              descriptions.getOrDefault(component.getName(), ""),
              required,
              rule.fallback(),
              component.isAnnotationPresent(SetOnce.class)));
    }
    return new TypeSchema(Form.RECORD, Descriptions.of(type), members, null, Map.of());
  }
}
