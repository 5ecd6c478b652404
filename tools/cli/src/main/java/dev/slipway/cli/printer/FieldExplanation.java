package dev.slipway.cli.printer;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.JsonSchemaWriter;
import dev.slipway.model.schema.KindSchemas;
import dev.slipway.model.schema.TypeSchema;
import dev.slipway.model.schema.TypeSchema.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.text.WordUtils;

/** A kind or one of its fields, for people. */
public record FieldExplanation(String path, Member member) {
  private static final int WIDTH = 100;
  private static final String INDENT = "  ";

  public static FieldExplanation of(Kind<?, ?> kind) {
    return new FieldExplanation(
        kind.name(), new Member(KindSchemas.resource(kind), "", false, null, false));
  }

  public static List<String> ofKinds() {
    List<List<String>> rows = new ArrayList<>(List.of(List.of("KIND", "WRITTEN BY", "IS")));
    for (Kind<?, ?> kind : Kinds.ALL) {
      String firstSentence = of(kind).member().summary().split("(?<=\\.) ", 2)[0];
      rows.add(
          List.of(
              kind.name(), kind.author() == Kind.Author.USER ? "you" : "Slipway", firstSentence));
    }
    return TextTable.of(rows);
  }

  public Set<String> fields() {
    return member.type().innermost().members().keySet();
  }

  /** Lists and maps are looked through, as in {@code releases.name}. */
  public Optional<FieldExplanation> field(String name) {
    return Optional.ofNullable(member.type().innermost().members().get(name))
        .map(field -> new FieldExplanation(path + "." + name, field));
  }

  public JsonNode schema() {
    return JsonSchemaWriter.OUTPUT.write(member.type());
  }

  public List<String> lines(boolean recursive) {
    TypeSchema held = member.type().innermost();
    List<String> lines = new ArrayList<>(List.of(heading(path, member), ""));
    lines.addAll(wrapped((member.description() + " " + held.description()).strip(), INDENT));
    if (!held.choices().isEmpty()) {
      lines.addAll(List.of("", "Values:"));
      held.choices()
          .forEach(
              (value, meaning) -> {
                lines.add(INDENT + value);
                lines.addAll(wrapped(meaning, INDENT.repeat(3)));
              });
    }
    if (!held.members().isEmpty()) {
      lines.addAll(List.of("", "Fields:"));
      addFields(held, INDENT, recursive, lines);
    }
    return lines;
  }

  private static void addFields(
      TypeSchema holder, String indent, boolean recursive, List<String> lines) {
    holder
        .members()
        .forEach(
            (name, field) -> {
              lines.add(indent + heading(name, field));
              if (recursive) {
                addFields(field.type().innermost(), indent + INDENT, true, lines);
              } else {
                lines.addAll(wrapped(field.summary(), indent + INDENT.repeat(2)));
              }
            });
  }

  private static String heading(String name, Member field) {
    JsonNode fallback = field.fallback();
    return name
        + " <"
        + typeOf(field.type())
        + ">"
        + (field.required() ? ", required" : "")
        + (field.immutable() ? ", immutable" : "")
        + (fallback == null || fallback.isObject() ? "" : ", default " + fallback);
  }

  /** Such as {@code list of text}. */
  public static String typeOf(TypeSchema type) {
    return switch (type.form()) {
      case LIST -> "list of " + typeOf(requireNonNull(type.element()));
      case MAP -> "map of " + typeOf(requireNonNull(type.element()));
      case CHOICE -> String.join(" | ", type.choices().keySet());
      case RECORD -> "object";
      case OBJECT -> "any object";
      default -> type.form().name().toLowerCase(Locale.ROOT);
    };
  }

  private static List<String> wrapped(String text, String indent) {
    return WordUtils.wrap(text, WIDTH - indent.length())
        .lines()
        .map(line -> indent + line)
        .toList();
  }
}
