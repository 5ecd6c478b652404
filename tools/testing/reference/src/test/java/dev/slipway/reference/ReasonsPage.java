package dev.slipway.reference;

import static dev.slipway.reference.MarkdownWriter.code;

import dev.slipway.model.CommonReason;
import dev.slipway.model.ConditionReason;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The constants of every enum that implements {@link ConditionReason}. */
final class ReasonsPage {
  private record ReasonEnum(JavaSource source, Class<?> type) {
    /** "Machine pool reasons" for {@code MachinePoolReason}. */
    String title() {
      String name = type.getName().replaceAll(".*\\.|Reason$|\\$", "");
      return name.charAt(0)
          + name.substring(1).replaceAll("\\p{Upper}", " $0").toLowerCase(Locale.ROOT)
          + " reasons";
    }

    List<List<String>> rows() {
      return Stream.of(type.getEnumConstants())
          .map(ConditionReason.class::cast)
          .sorted(Comparator.comparing(ConditionReason::wireName))
          .map(
              reason ->
                  List.of(
                      code(reason.wireName()),
                      source.javadoc(type, reason.name()),
                      reason.advice()))
          .toList();
    }
  }

  private ReasonsPage() {}

  static void write(MarkdownWriter page) {
    page.heading(1, "Reasons");
    page.paragraph(
        "Each condition in a status has one of these reasons. `slipway describe KIND NAME` prints it with a message and advice. The advice here is the usual one. In a status, a word such as `{NAME}` is filled in, and the advice may be more specific.");
    JavaSource.containing("enum ")
        .flatMap(
            source ->
                source
                    .classes()
                    .filter(type -> type.isEnum() && ConditionReason.class.isAssignableFrom(type))
                    .map(type -> new ReasonEnum(source, type)))
        .sorted(
            Comparator.comparing((ReasonEnum reasons) -> reasons.type() != CommonReason.class)
                .thenComparing(ReasonEnum::title))
        .forEach(
            reasons -> {
              page.heading(2, reasons.title());
              page.paragraph(reasons.source().javadoc(reasons.type()));
              page.table(List.of("Reason", "Means", "Advice"), reasons.rows());
            });
  }
}
