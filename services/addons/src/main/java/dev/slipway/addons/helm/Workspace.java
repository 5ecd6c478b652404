package dev.slipway.addons.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.common.Faults;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** The private folder of one run of helm: its home, its kubeconfig and its error output. */
record Workspace(Path folder) {
  private static final Logger LOG = Logger.getLogger(Workspace.class);
  private static final int ERROR_BYTES_READ = 4 * 1024 * 1024;

  /**
   * What helm needs to reach a repository. Nothing else of the service's environment is passed on.
   */
  private static final List<String> INHERITED =
      List.of(
          "PATH",
          "SSL_CERT_FILE",
          "SSL_CERT_DIR",
          "HTTP_PROXY",
          "HTTPS_PROXY",
          "NO_PROXY",
          "http_proxy",
          "https_proxy",
          "no_proxy");

  void create() throws IOException {
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  Path write(String name, byte[] content) throws IOException {
    Path file =
        Files.createFile(
            folder.resolve(name),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    return Files.write(file, content, StandardOpenOption.WRITE);
  }

  /** With a home of its own, helm has no plugin, repository, cached chart or login of anyone's. */
  Map<String, String> environment(Map<String, String> service) {
    Map<String, String> environment = new HashMap<>(service);
    environment.keySet().retainAll(INHERITED);
    environment.put("HOME", folder.toString());
    environment.put("TMPDIR", folder.toString());

    environment.put("HELM_DRIVER", "secret");
    return environment;
  }

  Path errorFile() {
    return folder.resolve("errors");
  }

  String errorOutput() {
    try (InputStream in = Files.newInputStream(errorFile())) {
      return new String(in.readNBytes(ERROR_BYTES_READ), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  void remove() {
    if (Files.notExists(folder)) {
      return;
    }
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.warnf("%s could not be removed: %s", folder, Faults.describe(e));
    }
  }
}
