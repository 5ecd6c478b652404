package dev.slipway.compatibility.surface;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A named part of an interface, such as a route, a field or a flag.
 *
 * @param traits a trait that has no value maps to the empty string
 * @param parts by their names
 */
public record ApiElement(String name, Map<Trait, String> traits, Map<String, ApiElement> parts) {
  static ApiElement named(String name) {
    return new ApiElement(name, Map.of(), Map.of());
  }

  ApiElement with(Trait trait, String value) {
    Map<Trait, String> more = new TreeMap<>(traits);
    // In a baseline an element is one line, and two spaces separate its traits.
    more.put(
        trait, value.replace("\n", "\\n").replace("\r", "\\r").replaceAll(" (?= |$)", "\\\\s"));
    return new ApiElement(name, more, parts);
  }

  ApiElement withSet(Trait trait, Stream<String> values) {
    return with(trait, values.sorted().distinct().collect(joining("|")));
  }

  ApiElement markedIf(boolean holds, Trait trait) {
    return holds ? with(trait, "") : this;
  }

  ApiElement withParts(Stream<ApiElement> added) {
    Map<String, ApiElement> more = new TreeMap<>(parts);
    added.forEachOrdered(part -> more.putIfAbsent(part.name(), part));
    return new ApiElement(name, traits, more);
  }

  static String path(String parent, String name) {
    return parent + " > " + name;
  }
}
