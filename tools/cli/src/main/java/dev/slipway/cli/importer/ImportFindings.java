package dev.slipway.cli.importer;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an import tells the user beside the specs. */
public final class ImportFindings {
  private static final Pattern LOGIN = Pattern.compile("(https?|oci)://[^/\\s]*@");

  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<String, String> leftOver = new LinkedHashMap<>();
  private final List<Remarks> counted = new ArrayList<>();

  /** A step that the user must take anyway, or a difference to know of. Each is said once. */
  public void note(String text) {
    notes.add(text);
  }

  /** The remarks on one of the objects that the summary counts. */
  public Remarks count(DeclaredObject subject) {
    Remarks remarks = about(subject);
    counted.add(remarks);
    return remarks;
  }

  public Remarks about(DeclaredObject subject) {
    return new Remarks(this, subject, null);
  }

  // A file that many folders include is listed once.
  void leftOver(DeclaredObject about, String text) {
    leftOver.putIfAbsent(
        String.join("\n", about.file(), about.kind(), about.name(), text),
        about.file() + ": " + about.title() + ": " + text);
  }

  public boolean isComplete() {
    return leftOver.isEmpty();
  }

  /** The lines for standard error. The last one counts the objects, which are {@code counting}. */
  public List<String> lines(String counting) {
    return Stream.of(
            notes.stream().map(note -> "Note: " + note),
            leftOver.values().stream().map(line -> "Left over: " + line),
            Stream.of(
                "%d of %d %s converted with nothing left over."
                    .formatted(
                        counted.stream().filter(Remarks::isClean).count(),
                        counted.size(),
                        counting)))
        .flatMap(lines -> lines)
        .map(ImportFindings::withoutLogins)
        .toList();
  }

  static String withoutLogins(String text) {
    return LOGIN.matcher(text).replaceAll("$1://");
  }
}
