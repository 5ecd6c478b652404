package dev.slipway.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.terminal.UserShell;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The documents of one request, each of which remembers the file that it came from. */
public final class SpecDocuments {
  private record Entry(String file, Document document) {}

  private final List<Entry> entries = new ArrayList<>();
  private final List<String> syntaxFaults = new ArrayList<>();

  /** The size of the request so far. It starts at 1 for the list around the documents. */
  private long bytes = 1;

  private long values = 1;
  private List<ValidDocument> passed = List.of();

  private SpecDocuments() {}

  /** Reads what the {@code -f} options name, in their order, and no further than a limit. */
  public static SpecDocuments read(List<String> arguments, UserShell shell) {
    SpecDocuments specs = new SpecDocuments();
    for (String argument : arguments) {
      for (Supplier<SpecFile> file : SpecFile.named(argument, shell)) {
        if (specs.pastLimit().isPresent()) {
          return specs;
        }
        specs.add(file.get());
      }
    }
    return specs;
  }

  /** One text, whose relative URLs start from the folder. */
  public static SpecDocuments of(String name, Path folder, String text) {
    SpecDocuments specs = new SpecDocuments();
    specs.add(SpecFile.of(name, folder, text.getBytes(UTF_8)));
    return specs;
  }

  public int count() {
    return entries.size();
  }

  /** The body of the request. */
  public byte[] json() {
    return Json.bytes(entries.stream().map(entry -> entry.document().content()).toList());
  }

  /** Every fault that can be found without a server. One unreadable file hides no other fault. */
  public List<String> faults(String defaultNamespace) {
    List<String> faults = new ArrayList<>(syntaxFaults);
    if (!entries.isEmpty() || syntaxFaults.isEmpty()) {
      List<Document> documents = entries.stream().map(Entry::document).toList();
      Channel channel = Channel.forUsers(defaultNamespace, InputLimits.DEFAULT);
      Validation validation = Validation.of(documents, channel);
      passed = validation.passed();
      faults.addAll(located(validation.violations()));
    }
    pastLimit().ifPresent(faults::add);
    return faults;
  }

  /** The documents in which {@link #faults} found none, with their defaults filled in. */
  public List<ValidDocument> passed() {
    return passed;
  }

  /**
   * Each violation as {@code FILE:LINE: Kind name: field: message}, in the order of the files. Its
   * own line is not used: from the server that is a line of the request, not of the file.
   */
  public List<String> located(List<Violation> violations) {
    return violations.stream()
        .sorted(Comparator.comparingInt(SpecDocuments::indexOf).thenComparingInt(this::lineOf))
        .map(
            violation ->
                entryOf(violation).map(entry -> place(entry.file(), lineOf(violation))).orElse("")
                    + violation.describe())
        .toList();
  }

  private Optional<String> pastLimit() {
    InputLimits limits = InputLimits.DEFAULT;
    if (bytes > limits.requestBytes()) {
      return Optional.of(
          "together the files are larger than the limit of "
              + InputLimits.size(limits.requestBytes()));
    }
    return values > limits.values()
        ? Optional.of(
            "together the files have more than the limit of "
                + limits.values()
                + " keys and values")
        : Optional.empty();
  }

  private void add(SpecFile file) {
    try {
      for (Document document :
          Validation.flatten(Documents.read(file.bytes(), InputLimits.DEFAULT))) {
        RelativeFileUrls.makeAbsolute(document.content(), file.folder());
        entries.add(new Entry(file.name(), document));
        bytes += Json.bytes(document.content()).length + 1L;
        values += Documents.valuesIn(document.content());
      }
    } catch (UnreadableText e) {
      syntaxFaults.add(place(file.name(), e.line()) + e.getMessage());
    }
  }

  private static int indexOf(Violation violation) {
    Integer index = violation.document();
    return index == null ? -1 : index;
  }

  private Optional<Entry> entryOf(Violation violation) {
    int index = indexOf(violation);
    return index >= 0 && index < entries.size()
        ? Optional.of(entries.get(index))
        : Optional.empty();
  }

  private int lineOf(Violation violation) {
    return entryOf(violation).map(entry -> entry.document().lineOf(violation.pointer())).orElse(0);
  }

  private static String place(String file, int line) {
    return file + (line > 0 ? ":" + line : "") + ": ";
  }
}
