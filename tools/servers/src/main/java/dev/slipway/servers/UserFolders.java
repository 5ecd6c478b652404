package dev.slipway.servers;

import java.nio.file.Path;
import java.util.Map;

/** Slipway's places in the user's home, by the XDG Base Directory rules. */
public final class UserFolders {
  private UserFolders() {}

  /** Holds what can be fetched or made again. */
  public static Path cache(Map<String, String> environment) {
    return base(environment, "XDG_CACHE_HOME", ".cache").resolve("slipway");
  }

  /** Holds what must be kept. */
  public static Path data(Map<String, String> environment) {
    return base(environment, "XDG_DATA_HOME", ".local/share").resolve("slipway");
  }

  /** Holds the user's own settings. */
  public static Path config(Map<String, String> environment) {
    return base(environment, "XDG_CONFIG_HOME", ".config").resolve("slipway");
  }

  private static Path base(Map<String, String> environment, String variable, String underHome) {
    String configured = environment.getOrDefault(variable, "");
    if (configured.startsWith("/")) {
      return Path.of(configured);
    }
    String home = environment.getOrDefault("HOME", "");
    return Path.of(home.startsWith("/") ? home : System.getProperty("user.home"), underHome);
  }
}
