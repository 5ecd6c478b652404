package dev.slipway.cli.local;

import dev.slipway.cli.failure.CommandFailure;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;

/** Settings as text. */
final class SettingsFile {
  /** Raised when a folder changes in a way that an older release would misread. */
  private static final int FORMAT = 1;

  private static final String PORT = "port.";
  private static final String PASSWORD = ".password";

  private final Properties values = new Properties();
  private final Path file;

  private SettingsFile(String text, Path file) {
    this.file = file;
    try {
      values.load(new StringReader(text));
    } catch (IOException | IllegalArgumentException e) {
      throw new CommandFailure(file + " is not a properties file.");
    }
  }

  static FolderSettings parse(String text, Path file) {
    return new SettingsFile(text, file).settings();
  }

  static String format(FolderSettings settings) {
    Properties values = new Properties();
    values.setProperty("format", String.valueOf(FORMAT));
    settings
        .management()
        .ifPresent(
            cluster -> {
              values.setProperty("management.kubeconfig", cluster.kubeconfig().toString());
              values.setProperty("management.server", cluster.server());
            });
    values.setProperty("simulate", String.valueOf(settings.simulatedHosts()));
    values.setProperty("split", String.valueOf(settings.split()));
    values.setProperty("instances", String.valueOf(settings.instances()));
    values.setProperty("never-started", String.valueOf(settings.neverStarted()));
    values.setProperty("token", settings.token());
    values.setProperty("database.password", settings.databasePassword());
    settings.passwords().forEach((login, value) -> values.setProperty(login + PASSWORD, value));
    settings.ports().forEach((name, port) -> values.setProperty(PORT + name, port.toString()));
    StringWriter text = new StringWriter();
    try {
      values.store(text, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // Sorted and without the date, so that equal settings give equal text.
    return text.toString()
        .lines()
        .filter(line -> !line.startsWith("#"))
        .sorted()
        .collect(Collectors.joining("\n", "", "\n"));
  }

  private FolderSettings settings() {
    int format = number("format", 1, Integer.MAX_VALUE);
    if (format > FORMAT) {
      throw new CommandFailure(
          "%s has format %d, and this release reads format %d. Use a newer Slipway."
              .formatted(file, format, FORMAT));
    }
    Map<String, Integer> ports = new HashMap<>();
    for (String name : FolderPorts.names(FolderSettings.MOST_INSTANCES)) {
      if (values.containsKey(PORT + name) || FolderPorts.PUBLISHED.contains(name)) {
        ports.put(name, number(PORT + name, 1, 65_535));
      }
    }
    Map<String, String> passwords = new HashMap<>();
    for (String login : FolderSettings.LOGINS) {
      if (values.containsKey(login + PASSWORD)) {
        passwords.put(login, password(login + PASSWORD));
      }
    }
    return new FolderSettings(
        Optional.ofNullable(values.getProperty("management.kubeconfig"))
            .map(path -> new UserKubeconfig(Path.of(path), text("management.server"))),
        number("simulate", 0, Integer.MAX_VALUE),
        flag("split"),
        values.containsKey("instances") ? number("instances", 1, FolderSettings.MOST_INSTANCES) : 1,
        flag("never-started"),
        text("token"),
        text("database.password"),
        passwords,
        ports);
  }

  private String text(String key) {
    String value = values.getProperty(key, "").strip();
    if (!value.matches("[ -~]+")) {
      throw new CommandFailure(file + ": " + key + " is missing, or is not printable ASCII.");
    }
    return value;
  }

  /** It goes between quotes in Kafka's settings, and bcrypt reads no more than 72 bytes. */
  private String password(String key) {
    if (!text(key).matches("[\\w-]{16,72}")) {
      throw new CommandFailure(
          "%s: %s must be 16 to 72 letters, digits, - or _. Remove the line to get a new one."
              .formatted(file, key));
    }
    return text(key);
  }

  private boolean flag(String key) {
    if (!text(key).matches("true|false")) {
      throw new CommandFailure(file + ": " + key + " must be true or false.");
    }
    return Boolean.parseBoolean(text(key));
  }

  private int number(String key, int least, int most) {
    int value = text(key).matches("\\d{1,9}") ? Integer.parseInt(text(key)) : -1;
    if (value < least || value > most) {
      throw new CommandFailure(
          "%s: %s must be a number from %d to %d.".formatted(file, key, least, most));
    }
    return value;
  }
}
