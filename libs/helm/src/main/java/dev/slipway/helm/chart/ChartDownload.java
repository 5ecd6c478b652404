package dev.slipway.helm.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.run.Redaction;
import dev.slipway.model.Json;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Program;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Has helm fetch one chart. The login goes into the files where helm keeps logins, in a private
 * home.
 */
record ChartDownload(Program helm, ChartRequest request, Login login, PrivateFolder home) {
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final String REPOSITORY = "source";

  /** Returns the archive, which lies in the home. */
  Path run() throws IOException {
    Path pulled = Files.createDirectory(home.resolve("pulled"));
    List<String> pull = new ArrayList<>(List.of("pull", "--destination=" + pulled));
    if (request.version() != null) {
      pull.add("--version=" + request.version());
    }
    String authority =
        login.authority().isEmpty()
            ? ""
            : home.write("ca.crt", login.authority() + "\n").toString();
    pull.addAll(
        request.repository().startsWith("oci:") ? fromRegistry(authority) : fromIndex(authority));
    helm(pull);
    try (Stream<Path> files = Files.list(pulled)) {
      return files.findFirst().orElseThrow(() -> new IOException("helm left no file"));
    }
  }

  private List<String> fromRegistry(String authority) {
    ObjectNode config = Json.object();
    if (!login.username().isEmpty()) {
      config
          .putObject("auths")
          .putObject(loginName(request.repository()))
          .put("auth", Base64.getEncoder().encodeToString(pair().getBytes(UTF_8)));
    }
    Path file = home.write("registry.json", Json.bytes(config));
    return List.of(
        "--registry-config=" + file,
        "--ca-file=" + authority,
        "--",
        request.repository() + "/" + request.chart());
  }

  // Docker Hub's logins are filed under an older name.
  static String loginName(String repository) {
    String host = URI.create(repository).getRawAuthority();
    return Set.of("docker.io", "registry-1.docker.io").contains(host)
        ? "https://index.docker.io/v1/"
        : host;
  }

  // With a named repository, helm sends the login to that host alone, wherever the index points.
  private List<String> fromIndex(String authority) {
    ObjectNode config = Json.object();
    config
        .putArray("repositories")
        .addObject()
        .put("name", REPOSITORY)
        .put("url", request.repository())
        .put("username", login.username())
        .put("password", login.password())
        .put("caFile", authority);
    String flag =
        "--repository-config=" + home.write("repositories.yaml", Json.textForYaml(config));
    helm(List.of("repo", "update", flag));
    return List.of(flag, "--", REPOSITORY + "/" + request.chart());
  }

  private void helm(List<String> arguments) {
    Program.Exit exit = helm.within(LIMIT).run(home, arguments, Map.of());
    if (exit.code() != 0) {
      // `repo update` gives the cause of a failure on standard output.
      String words =
          (new String(exit.output(), UTF_8) + exit.errors())
              .replaceAll("(?s).*Unable to get an update from [^\n]*\n(.*)\nError: .*", "$1");
      throw new IllegalArgumentException(
          new Redaction(login.password().isEmpty() ? List.of() : List.of(login.password(), pair()))
              .errorIn(words));
    }
  }

  private String pair() {
    return login.username() + ":" + login.password();
  }
}
