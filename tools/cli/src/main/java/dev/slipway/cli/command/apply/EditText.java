package dev.slipway.cli.command.apply;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.terminal.Printable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The text that {@code edit} opens: a header of comments, with any faults, above the resource. */
final class EditText {
  /** Stands for the file's name in a fault. */
  static final String PLACE = "line";

  private static final String MARK = "#| ";
  private static final List<String> HELP =
      List.of(
          "Save and quit to apply this. An unchanged or empty file applies nothing.",
          "If it is refused, it opens again with the faults here.");
  private static final Pattern LOCATED =
      Pattern.compile(PLACE + "(?::(\\d+))?: (.*)", Pattern.DOTALL);

  private EditText() {}

  /** What a user may change of a resource, as the gateway gave it. */
  static ObjectNode editable(JsonNode resource) {
    ObjectNode document = resource.deepCopy();
    document.remove("status");
    document.withObjectProperty("metadata").retain("name", "namespace", "labels", "annotations");
    return document;
  }

  /** The faults' lines are those of the body, and are moved down by the header. */
  static String withHeader(String body, List<String> faults) {
    int headerLines = HELP.size() + faults.size();
    return Stream.concat(HELP.stream(), faults.stream().map(fault -> moved(fault, headerLines)))
            .map(line -> MARK + Printable.line(line) + "\n")
            .collect(joining())
        + body;
  }

  static String body(String text) {
    int start = 0;
    while (text.startsWith(MARK, start) && text.indexOf('\n', start) >= 0) {
      start = text.indexOf('\n', start) + 1;
    }
    return text.substring(start);
  }

  static boolean isEmpty(String body) {
    return body.lines().allMatch(line -> line.isBlank() || line.strip().startsWith("#"));
  }

  /** The faults as the header has them. */
  static List<String> faultsIn(String text) {
    return text.lines()
        .takeWhile(line -> line.startsWith(MARK))
        .skip(HELP.size())
        .map(line -> line.substring(MARK.length()))
        .toList();
  }

  private static String moved(String fault, int lines) {
    Matcher located = LOCATED.matcher(fault);
    if (!located.matches()) {
      return fault;
    }
    return located.group(1) == null
        ? located.group(2)
        : "%s %d: %s"
            .formatted(PLACE, Integer.parseInt(located.group(1)) + lines, located.group(2));
  }
}
