package dev.slipway.bench.harness;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The {@code name=value} arguments, which set the size of a benchmark. */
public final class BenchSettings {
  private final Map<String, String> given;
  private final Set<String> asked = new TreeSet<>();

  private BenchSettings(Map<String, String> given) {
    this.given = Map.copyOf(given);
  }

  /** Takes the arguments that are settings, and passes over the others. */
  public static BenchSettings of(List<String> arguments) {
    Map<String, String> given = new HashMap<>();
    for (String argument : arguments) {
      if (isSetting(argument)) {
        String[] parts = argument.split("=", 2);
        given.put(parts[0], parts[1]);
      }
    }
    return new BenchSettings(given);
  }

  public static boolean isSetting(String argument) {
    return argument.indexOf('=') > 0;
  }

  public String text(String name, String fallback) {
    asked.add(name);
    return given.getOrDefault(name, fallback);
  }

  /** A whole number above zero. */
  public int number(String name, int fallback) {
    String text = text(name, Integer.toString(fallback));
    if (!text.matches("[1-9][0-9]{0,8}")) {
      throw new IllegalArgumentException(name + " must be a number above zero, but is " + text);
    }
    return Integer.parseInt(text);
  }

  /** A comma-separated list of some of these choices. The default is all of them. */
  public List<String> someOf(String name, List<String> choices) {
    String all = String.join(",", choices);
    List<String> chosen = List.of(text(name, all).split(",", -1));
    if (!choices.containsAll(chosen)) {
      throw new IllegalArgumentException(name + " must be some of " + all + ", but is " + chosen);
    }
    return chosen;
  }

  /** The folder that {@code make build} lays out. */
  public Path product() {
    return Path.of(text("product", "target/slipway")).toAbsolutePath();
  }

  /** The arguments that give another process the same settings. */
  public List<String> arguments() {
    return given.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()).toList();
  }

  /** The names that were given and that no benchmark has asked for. */
  public List<String> unused() {
    return given.keySet().stream().filter(name -> !asked.contains(name)).sorted().toList();
  }
}
