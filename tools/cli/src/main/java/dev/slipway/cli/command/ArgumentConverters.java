package dev.slipway.cli.command;

import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.cli.terminal.Printable;
import dev.slipway.model.Durations;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Kind;
import dev.slipway.model.LabelSelector;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.model.kinds.Kinds;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.BiConsumer;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks arguments as they are parsed, so that a bad one exits with 2 and is never sent. */
public final class ArgumentConverters {
  private ArgumentConverters() {}

  public static final class ToKind implements ITypeConverter<Kind<?, ?>> {
    @Override
    public Kind<?, ?> convert(String word) {
      return Kinds.typed(word).orElseThrow(() -> wrong(word, Suggestions.unknownKind(word)));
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
      return Arrays.stream(OutputFormat.values())
          .filter(format -> format.name().equalsIgnoreCase(word))
          .findFirst()
          .orElseThrow(() -> wrong(word, "write json or yaml"));
    }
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
