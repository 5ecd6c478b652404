package dev.slipway.common;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** Keeps the service's passwords and its user's files from the programs that it starts. */
public final class ChildEnvironment {
  /** What it takes to reach a server. */
  private static final Set<String> INHERITED =
      Set.of(
          "PATH",
          "SSL_CERT_FILE",
          "SSL_CERT_DIR",
          "HTTP_PROXY",
          "HTTPS_PROXY",
          "NO_PROXY",
          "http_proxy",
          "https_proxy",
          "no_proxy");

  private ChildEnvironment() {}

  /** With a home of its own, a program has no plugin, repository, cache or login of anyone's. */
  public static void confine(ProcessBuilder program, Path home) {
    program.directory(home.toFile());
    Map<String, String> environment = program.environment();
    environment.keySet().retainAll(INHERITED);
    environment.put("HOME", home.toString());
    environment.put("TMPDIR", home.toString());
  }
}
