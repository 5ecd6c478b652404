package dev.slipway.cli.command;

import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.jsonpath.JsonPathTemplate;
import dev.slipway.cli.printer.ListFormat;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.cli.terminal.Printable;
import dev.slipway.model.Durations;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Kind;
import dev.slipway.model.LabelSelector;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.model.kinds.KindAliases;
import dev.slipway.model.kinds.Kinds;
import java.time.Duration;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks arguments as they are parsed, so that a bad one exits with 2 and is never sent. */
public final class ArgumentConverters {
  private ArgumentConverters() {}

  public static final class ToKind implements ITypeConverter<Kind<?, ?>> {
    @Override
    public Kind<?, ?> convert(String word) {
      return KindAliases.find(word).orElseThrow(() -> wrong(word, Suggestions.unknownKind(word)));
    }
  }

  public static final class ToResource implements ITypeConverter<ResourceArgument> {
    @Override
    public ResourceArgument convert(String word) {
      int slash = word.indexOf('/');
      return slash < 0
          ? new ResourceArgument(new ToKind().convert(word), null)
          : new ResourceArgument(
              new ToKind().convert(word.substring(0, slash)),
              new ToName().convert(word.substring(slash + 1)));
    }
  }

  /** For a word whose meaning depends on the others, and so is known only after parsing. */
  public static <T> T convert(Function<String, T> converter, String word) {
    try {
      return converter.apply(word);
    } catch (TypeConversionException e) {
      throw new UsageFailure(String.valueOf(e.getMessage()));
    }
  }

  /** What the shell offers for a kind. */
  public static final class KindNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Kinds.ALL.stream().map(Kind::plural).iterator();
    }
  }

  public static final class ToName implements ITypeConverter<String> {
    @Override
    public String convert(String word) {
      return checked(word, Formats::objectName);
    }
  }

  public static final class ToNamespace implements ITypeConverter<String> {
    @Override
    public String convert(String word) {
      return checked(word, Formats::namespace);
    }
  }

  public static final class ToSelector implements ITypeConverter<String> {
    @Override
    public String convert(String word) {
      try {
        LabelSelector.parse(word);
        return word;
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(Printable.line(String.valueOf(e.getMessage())));
      }
    }
  }

  public static final class ToTimeout implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String word) {
      return Durations.parse(word)
          .filter(timeout -> !timeout.isZero())
          .orElseThrow(() -> wrong(word, "write a duration above zero, such as 90s, 5m or 1h30m"));
    }
  }

  public static final class ToFormat implements ITypeConverter<OutputFormat> {
    @Override
    public OutputFormat convert(String word) {
      return format(word).orElseThrow(() -> wrong(word, "write json, yaml or jsonpath=TEMPLATE"));
    }
  }

  public static final class ToListFormat implements ITypeConverter<ListFormat> {
    @Override
    public ListFormat convert(String word) {
      return switch (word.toLowerCase(Locale.ROOT)) {
        case "wide" -> new ListFormat.Table(true);
        case "name" -> new ListFormat.Names();
        default ->
            new ListFormat.Data(
                format(word)
                    .orElseThrow(
                        () -> wrong(word, "write json, yaml, wide, name or jsonpath=TEMPLATE")));
      };
    }
  }

  private static Optional<OutputFormat> format(String word) {
    String prefix = "jsonpath=";
    if (word.startsWith(prefix) && word.length() > prefix.length()) {
      try {
        return Optional.of(
            OutputFormat.of(JsonPathTemplate.parse(word.substring(prefix.length()))));
      } catch (IllegalArgumentException e) {
        throw wrong(word.substring(prefix.length()), String.valueOf(e.getMessage()));
      }
    }
    return Optional.ofNullable(
        Map.of("json", OutputFormat.JSON, "yaml", OutputFormat.YAML)
            .get(word.toLowerCase(Locale.ROOT)));
  }

  private static String checked(String word, BiConsumer<String, Field> rule) {
    Field field = Field.root();
    rule.accept(word, field);
    if (!field.faults().isEmpty()) {
      throw wrong(word, field.faults().get(0).message());
    }
    return word;
  }

  private static TypeConversionException wrong(String word, String why) {
    return new TypeConversionException(Printable.line("\"" + word + "\": " + why));
  }
}
