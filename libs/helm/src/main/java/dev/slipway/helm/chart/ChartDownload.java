package dev.slipway.helm.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.run.Redaction;
import dev.slipway.model.Json;
import dev.slipway.process.Limit;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Program;
import dev.slipway.process.ReadLimits;
import dev.slipway.process.ResolvedHosts;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Downloads one chart with helm. The login is written to helm's own config files, in a private home
 * folder.
 */
record ChartDownload(Program helm, ChartRequest request, Login login, PrivateFolder home) {
  /** What helm reads on top of a download: certificates, headers and TLS framing. */
  private static final long OVERHEAD_BYTES = 8 << 20;

  /** A pull reads the index from disk, and may do so more than once. */
  private static final int INDEX_READINGS = 3;

  private static final String CACHE = "indexes";
  private static final String REPOSITORY = "source";

  /** Returns the archive, which is in the home folder. */
  Path run() throws IOException {
    try {
      ResolvedHosts.requireAllowed(request.repository());
    } catch (IOException refused) {
      throw new IllegalArgumentException(refused.getMessage());
    }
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
    helm(pull, Limit.CHART_BYTES, "the chart", INDEX_READINGS * indexBytes());
    try (Stream<Path> files = Files.list(pulled)) {
      Path archive = files.findFirst().orElseThrow(() -> new IOException("helm left no file"));
      helm.limits().require(Limit.CHART_BYTES, Files.size(archive), "the chart");
      return archive;
    }
  }

  private List<String> fromRegistry(String authority) {
    ObjectNode config = Json.object();
    if (!login.username().isEmpty()) {
      config
          .putObject("auths")
          .putObject(loginName(request.repository()))
          .put("auth", Base64.getEncoder().encodeToString(userAndPassword().getBytes(UTF_8)));
    }
    Path file = home.write("registry.json", Json.bytes(config));
    return List.of(
        "--registry-config=" + file,
        "--ca-file=" + authority,
        "--",
        request.repository() + "/" + request.chart());
  }

  // Logins for Docker Hub are stored under its older name.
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
    helm(List.of("repo", "update", flag), Limit.CHART_INDEX_BYTES, "the repository's index", 0);
    helm.limits().require(Limit.CHART_INDEX_BYTES, indexBytes(), "the repository's index");
    return List.of(flag, "--", REPOSITORY + "/" + request.chart());
  }

  private long indexBytes() {
    return home.resolve(CACHE + "/" + REPOSITORY + "-index.yaml").toFile().length();
  }

  /** Helm holds a download of any size in memory, so it is killed once it has read too much. */
  private void helm(List<String> arguments, Limit size, String what, long readFromDisk) {
    ReadLimits limits = helm.limits();
    Program.Exit exit =
        helm.run(
            home,
            arguments,
            Map.of("HELM_REPOSITORY_CACHE", home.resolve(CACHE).toString()),
            Limit.CHART_TIME,
            read -> limits.require(size, read - readFromDisk - OVERHEAD_BYTES, what));
    if (exit.code() != 0) {
      // `repo update` gives the cause of a failure on standard output.
      String words =
          (new String(exit.output(), UTF_8) + exit.errors())
              .replaceAll("(?s).*Unable to get an update from [^\n]*\n(.*)\nError: .*", "$1");
      throw new IllegalArgumentException(
          new Redaction(
                  login.password().isEmpty()
                      ? List.of()
                      : List.of(login.password(), userAndPassword()))
              .errorIn(words));
    }
  }

  private String userAndPassword() {
    return login.username() + ":" + login.password();
  }
}
