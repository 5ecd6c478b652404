package dev.slipway.reference;

import static dev.slipway.reference.MarkdownWriter.code;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.printer.FieldExplanation;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.KindSchemas;
import dev.slipway.model.schema.TypeSchema;
import dev.slipway.model.schema.TypeSchema.Member;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Every kind's fields, from the schemas that {@code slipway explain} shows. */
final class FieldsPage {
  private static final List<String> TITLES = List.of("Field", "Type", "Default", "Description");

  private static final Map<Kind<?, ?>, List<List<String>>> STATUS_ROWS = new HashMap<>();

  private FieldsPage() {}

  static void write(MarkdownWriter page) {
    page.heading(1, "Fields");
    page.paragraph(
        "`slipway explain KIND.FIELD` prints the same for one field. In a path, `[]` stands for each item of a list, and `*` for each key of a map. A field that is required is so only if its parent is given. An immutable field cannot be changed once the resource exists.");
    page.heading(2, "Every kind");
    Kind<?, ?> any = Kinds.ALL.get(0);
    page.table(TITLES, rows("metadata", part(any, "metadata"), false).toList());
    page.table(TITLES, statusRows(any).stream().filter(FieldsPage::everyKindHas).toList());
    for (Kind<?, ?> kind : Kinds.ALL) {
      page.heading(2, kind.name());
      page.paragraph(
          KindSchemas.resource(kind).description()
              + (kind.author() == Kind.Author.USER ? "" : " Only Slipway writes this kind."));
      page.table(TITLES, rows("spec", part(kind, "spec"), true).toList());
      page.table(TITLES, statusRows(kind).stream().filter(row -> !everyKindHas(row)).toList());
    }
  }

  private static List<List<String>> statusRows(Kind<?, ?> kind) {
    return STATUS_ROWS.computeIfAbsent(
        kind, unused -> rows("status", part(kind, "status"), false).toList());
  }

  private static boolean everyKindHas(List<String> statusRow) {
    return Kinds.ALL.stream().allMatch(kind -> statusRows(kind).contains(statusRow));
  }

  private static TypeSchema part(Kind<?, ?> kind, String name) {
    return KindSchemas.resource(kind).members().get(name).type();
  }

  /** A row for each field below this path, at any depth. Only a spec has defaults and rules. */
  private static Stream<List<String>> rows(String path, TypeSchema type, boolean inSpec) {
    if (type.element() != null) {
      return rows(
          path + (type.form() == TypeSchema.Form.LIST ? "[]" : ".*"), type.element(), inSpec);
    }
    return type.members().entrySet().stream()
        .flatMap(
            member -> {
              String name = path + "." + member.getKey();
              Member field = member.getValue();
              List<String> row =
                  List.of(
                      code(name),
                      FieldExplanation.typeOf(field.type()),
                      inSpec ? defaultOf(field) : "",
                      describe(field));
              return Stream.concat(Stream.of(row), rows(name, field.type(), inSpec));
            });
  }

  /** An object's default is told by those of its fields. */
  private static String defaultOf(Member field) {
    JsonNode value = field.fallback();
    if (value == null || value.isObject()) {
      return field.required() ? "required" : "";
    }
    return code(value.asText().isEmpty() ? value.toString() : value.asText());
  }

  private static String describe(Member field) {
    return field.summary()
        + field.type().innermost().choices().entrySet().stream()
            .filter(choice -> !choice.getValue().isEmpty())
            .map(choice -> " " + code(choice.getKey()) + ": " + choice.getValue())
            .collect(joining())
        + (field.immutable() ? " Immutable." : "");
  }
}
