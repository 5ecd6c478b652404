package dev.slipway.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The {@code name=value} arguments of a run, by which a benchmark is scaled. */
public final class Settings {
  private final Map<String, String> given;
  private final Set<String> asked = new TreeSet<>();

  Settings(Map<String, String> given) {
    this.given = Map.copyOf(given);
  }

  public String text(String name, String standard) {
    asked.add(name);
    return given.getOrDefault(name, standard);
  }

  /** A whole number above zero. */
  public int number(String name, int standard) {
    String text = text(name, Integer.toString(standard));
    if (!text.matches("[1-9][0-9]{0,8}")) {
      throw new IllegalArgumentException(name + " must be a number above zero, but is " + text);
    }
    return Integer.parseInt(text);
  }

  /** The folder that {@code make build} lays out. */
  public Path product() {
    return Path.of(text("product", "target/slipway")).toAbsolutePath();
  }

  /** The names that were given and that no benchmark has asked for. */
  List<String> unused() {
    return given.keySet().stream().filter(name -> !asked.contains(name)).sorted().toList();
  }
}
