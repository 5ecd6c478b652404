package dev.slipway.talos.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.config.ValueType.Plain;
import dev.slipway.talos.config.ValueType.Section;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The documents and keys that one Talos release knows, from {@code keys.txt}.
 *
 * <p>A line there is a section's name and its keys, each as {@code key:type}. A key with {@code !}
 * is always written, and a patch replaces one with {@code =} whole. Before a type, {@code *} is
 * settable, {@code []} a list and <code>{}</code> a map. A word ending in <code>@10-12</code> holds
 * for Talos 1.10 to 1.12 only.
 */
final class ConfigSchema {
  /** The kind of the one document that has no {@code kind}. */
  static final String MAIN = "v1alpha1";

  private static final String KIND = "kind/";
  private static final Map<TalosRelease, ConfigSchema> SCHEMAS = new ConcurrentHashMap<>();

  private final TalosRelease release;
  private final Map<String, String[]> lines = new HashMap<>();
  private final Map<String, Section> kinds = new ConcurrentHashMap<>();

  private ConfigSchema(TalosRelease release) {
    this.release = release;
    try (InputStream schema = requireNonNull(ConfigSchema.class.getResourceAsStream("keys.txt"))) {
      new String(schema.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .map(line -> line.split(" ", -1))
          .forEach(words -> inRelease(words[0]).ifPresent(name -> lines.put(name, words)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ConfigSchema of(TalosRelease release) {
    return SCHEMAS.computeIfAbsent(release, ConfigSchema::new);
  }

  /** For messages. */
  String talos() {
    return "Talos v1." + release.minorNumber();
  }

  Optional<Section> kind(String kind) {
    return lines.containsKey(KIND + kind)
        ? Optional.of(kinds.computeIfAbsent(KIND + kind, this::section))
        : Optional.empty();
  }

  List<String> kinds() {
    return lines.keySet().stream()
        .filter(name -> name.startsWith(KIND) && !name.equals(KIND + MAIN))
        .map(name -> name.substring(KIND.length()))
        .sorted()
        .toList();
  }

  private Section section(String name) {
    Map<String, ValueType.Key> keys = new LinkedHashMap<>();
    Arrays.stream(requireNonNull(lines.get(name), name))
        .skip(1)
        .flatMap(word -> inRelease(word).stream())
        .map(word -> word.split(":", 2))
        .forEach(
            parts ->
                keys.put(
                    parts[0].replaceAll("[!=]", ""),
                    new ValueType.Key(
                        type(parts[1]), parts[0].contains("!"), parts[0].contains("="))));
    return new Section(name, keys);
  }

  private ValueType type(String notation) {
    return switch (notation.charAt(0)) {
      case '*' -> new ValueType.Settable(type(notation.substring(1)));
      case '[' -> new ValueType.ListOf(type(notation.substring(2)));
      case '{' -> new ValueType.MapOf(type(notation.substring(2)));
      default ->
          lines.containsKey(notation)
              ? section(notation)
              : Plain.valueOf(notation.toUpperCase(Locale.ROOT));
    };
  }

  private Optional<String> inRelease(String word) {
    int at = word.indexOf('@');
    if (at < 0) {
      return Optional.of(word);
    }
    String[] range = word.substring(at + 1).split("-", 2);
    int minor = release.minorNumber();
    return Integer.parseInt(range[0]) <= minor && minor <= Integer.parseInt(range[1])
        ? Optional.of(word.substring(0, at))
        : Optional.empty();
  }
}
