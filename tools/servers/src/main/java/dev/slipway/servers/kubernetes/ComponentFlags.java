package dev.slipway.servers.kubernetes;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The flags of a Kubernetes program, of which a caller may replace all but the fixed ones. */
final class ComponentFlags {
  private final Map<String, String> values = new TreeMap<>();
  private final Set<String> fixed = new HashSet<>();

  ComponentFlags set(String name, Object value) {
    values.put(name, value.toString());
    return this;
  }

  ComponentFlags fix(String name, Object value) {
    fixed.add(name);
    return set(name, value);
  }

  ComponentFlags overriddenBy(Map<String, String> extra) {
    extra.forEach(
        (name, value) -> {
          if (!name.matches("[a-z0-9][a-z0-9-]*") || fixed.contains(name)) {
            throw new IllegalArgumentException("The flag \"" + name + "\" cannot be set");
          }
          set(name, value);
        });
    return this;
  }

  List<String> command(Path program) {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    values.forEach((name, value) -> command.add("--" + name + "=" + value));
    return command;
  }
}
