package dev.slipway.addons.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.Faults;
import dev.slipway.model.Durations;
import dev.slipway.model.Json;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Has helm fetch one chart. The login goes into the files where helm keeps logins, in a private
 * home.
 */
final class Download {
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final String REPOSITORY = "source";

  private final Helm helm;
  private final ChartRequest request;
  private final Login login;
  private final Workspace workspace;

  Download(Helm helm, ChartRequest request) {
    this.helm = helm;
    this.request = request;
    this.login = request.login();
    this.workspace = helm.workspace(UUID.randomUUID().toString());
  }

  /**
   * Blocks until the chart is in the folder, under its version.
   *
   * @throws IllegalArgumentException saying why it is not, with no secret
   */
  Path into(Path shelf) {
    try {
      workspace.create();
      Path pulled = Files.createDirectory(workspace.folder().resolve("pulled"));
      List<String> pull = new ArrayList<>(List.of("pull", "--destination=" + pulled));
      if (request.version() != null) {
        pull.add("--version=" + request.version());
      }
      String authority =
          login.authority().isEmpty()
              ? ""
              : workspace.write("ca.crt", login.authority().getBytes(UTF_8)).toString();
      pull.addAll(
          request.repository().startsWith("oci:") ? fromRegistry(authority) : fromIndex(authority));
      run(pull);
      return shelve(pulled, shelf);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "it could not be fetched with helm, which SLIPWAY_HELM names: " + Faults.describe(e));
    } finally {
      workspace.remove();
    }
  }

  private List<String> fromRegistry(String authority) throws IOException {
    ObjectNode config = Json.object();
    if (!login.username().isEmpty()) {
      config
          .putObject("auths")
          .putObject(loginName())
          .put("auth", Base64.getEncoder().encodeToString(pair().getBytes(UTF_8)));
    }
    Path file = workspace.write("registry.json", Json.bytes(config));
    return List.of(
        "--registry-config=" + file,
        "--ca-file=" + authority,
        "--",
        request.repository() + "/" + request.chart());
  }

  // Docker Hub's logins are filed under an older name.
  private String loginName() {
    String host = URI.create(request.repository()).getRawAuthority();
    return Set.of("docker.io", "registry-1.docker.io").contains(host)
        ? "https://index.docker.io/v1/"
        : host;
  }

  // With a named repository, helm sends the login to that host alone, wherever the index points.
  private List<String> fromIndex(String authority) throws IOException {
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
        "--repository-config=" + workspace.write("repositories.yaml", ValuesFile.of(config));
    run(List.of("repo", "update", flag));
    return List.of(flag, "--", REPOSITORY + "/" + request.chart());
  }

  private void run(List<String> arguments) throws IOException {
    // `repo update` gives the cause of a failure on standard output.
    Process process =
        helm.process(arguments, workspace)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.to(workspace.errorFile().toFile()))
            .start();
    try {
      process.getOutputStream().close();
      if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new IllegalArgumentException(
            "the repository did not deliver it within " + Durations.format(LIMIT));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalArgumentException("the service stopped while it was fetched");
    } finally {
      process.destroyForcibly();
    }
    if (process.exitValue() != 0) {
      String output =
          workspace
              .errorOutput()
              .replaceAll("(?s).*Unable to get an update from [^\n]*\n(.*)\nError: .*", "$1");
      throw new IllegalArgumentException(
          new Redaction(login.password().isEmpty() ? List.of() : List.of(login.password(), pair()))
              .errorIn(output));
    }
  }

  private static Path shelve(Path pulled, Path shelf) throws IOException {
    Path archive;
    try (Stream<Path> files = Files.list(pulled)) {
      archive = files.findFirst().orElseThrow(() -> new IOException("helm left no file"));
    }
    new Workspace(shelf).create();
    return Files.move(
        archive, Charts.fileOf(shelf, ChartFiles.version(archive)), StandardCopyOption.ATOMIC_MOVE);
  }

  private String pair() {
    return login.username() + ":" + login.password();
  }
}
