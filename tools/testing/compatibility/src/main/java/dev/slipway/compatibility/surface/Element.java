package dev.slipway.compatibility.surface;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Something that a program can name, such as a route, a field, a method or a flag.
 *
 * @param traits a trait that has no value has the empty text
 * @param parts by their names
 */
public record Element(String name, Map<Trait, String> traits, Map<String, Element> parts) {
  static Element named(String name) {
    return new Element(name, Map.of(), Map.of());
  }

  Element with(Trait trait, String value) {
    Map<Trait, String> more = new TreeMap<>(traits);
    // A listing gives an element one line, and ends each trait with two spaces.
    more.put(
        trait, value.replace("\n", "\\n").replace("\r", "\\r").replaceAll(" (?= |$)", "\\\\s"));
    return new Element(name, more, parts);
  }

  Element withSet(Trait trait, Stream<String> values) {
    return with(trait, values.sorted().distinct().collect(joining("|")));
  }

  Element markedIf(boolean holds, Trait trait) {
    return holds ? with(trait, "") : this;
  }

  Element holding(Stream<Element> added) {
    Map<String, Element> more = new TreeMap<>(parts);
    added.forEachOrdered(part -> more.putIfAbsent(part.name(), part));
    return new Element(name, traits, more);
  }

  static String path(String parent, String name) {
    return parent + " > " + name;
  }
}
