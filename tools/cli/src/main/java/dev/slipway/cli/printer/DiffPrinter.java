package dev.slipway.cli.printer;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.preview.Diff;
import dev.slipway.model.preview.Preview;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A diff as lines for people. Resources that would not change are left out. */
public final class DiffPrinter {
  private DiffPrinter() {}

  public static List<String> lines(Diff diff, String defaultNamespace) {
    List<String> lines = new ArrayList<>();
    for (Diff.Item item : diff.items()) {
      if (item.differs()) {
        lines.add(DisplayText.name(item.key(), defaultNamespace) + heading(item.action()));
        for (var field : item.fields()) {
          lines.add(
              "  %s: %s -> %s"
                  .formatted(field.field(), value(field.before()), value(field.after())));
        }
        item.changes().forEach(change -> lines.addAll(lines(change)));
        if (item.fault() != null) {
          lines.add("  not known: " + item.fault());
        }
      }
    }
    return lines;
  }

  private static List<String> lines(Preview.Change change) {
    String detail = change.detail() == null ? "" : ": " + change.detail();
    String what =
        "  %s %s %s%s"
            .formatted(
                change.impact().wireName(), change.ref().kind(), change.ref().name(), detail);
    return Stream.concat(
            Stream.of(what),
            requireNonNullElse(change.diff(), "").lines().map(line -> "    " + line))
        .toList();
  }

  private static String heading(Accepted.Effect action) {
    return switch (action) {
      case CREATED -> " would be created";
      case UPDATED -> " would be updated";
      case DELETING -> " would be deleted";
      default -> "";
    };
  }

  private static String value(@Nullable JsonNode value) {
    return value == null ? "(none)" : value.toString();
  }
}
