package dev.slipway.reconciler.render.sops;

import static java.util.stream.Collectors.joining;

import dev.slipway.reconciler.source.SourceSecret;

/** The private age keys of a Secret, one on each line. */
public record AgeKeys(String lines) {
  public static final AgeKeys NONE = new AgeKeys("");

  /** Takes only native age keys, since a plugin's key would make sops run a program. */
  public static AgeKeys of(SourceSecret secret) {
    String lines =
        secret
            .all()
            .flatMap(String::lines)
            .map(String::strip)
            .filter(line -> line.startsWith("AGE-SECRET-KEY-"))
            .collect(joining("\n"));
    if (lines.isEmpty()) {
      throw secret.fault("holds no line that starts with AGE-SECRET-KEY-");
    }
    return new AgeKeys(lines);
  }

  @Override
  public String toString() {
    return "AgeKeys";
  }
}
