package dev.slipway.reconciler.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.program.Program;
import dev.slipway.reconciler.program.Scratch;
import dev.slipway.reconciler.remote.HttpLogin;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One chart that is asked of a repository or a registry.
 *
 * @param version one version or a range; null for the newest
 */
public record ChartPull(String repository, String chart, @Nullable String version) {
  /** Returns the archive, which lies in the scratch folder. */
  Path into(Scratch scratch, Program helm, HttpLogin login) {
    List<String> arguments = new ArrayList<>();
    Map<String, String> environment = new HashMap<>();
    Path pulled = scratch.write("pulled/.keep", new byte[0]).getParent();
    if (repository.startsWith("file:")) {
      Path folder = Path.of(address().getPath());
      Optional<Path> packaged = packagedIn(folder);
      if (packaged.isPresent()) {
        return copy(packaged.get(), scratch);
      }
      arguments.addAll(List.of("package", "--destination=" + pulled, "--", folder + "/" + chart));
    } else {
      String reference =
          repository.startsWith("oci:")
              ? inRegistry(scratch, login, environment)
              : inRepository(scratch, helm, login, environment);
      arguments.addAll(List.of("pull", "--destination=" + pulled));
      if (version != null) {
        arguments.add("--version=" + version);
      }
      authorities(scratch, login).ifPresent(file -> arguments.add("--ca-file=" + file));
      arguments.addAll(List.of("--", reference));
    }
    helm.run(scratch, arguments, environment).orThrow(this::failed);
    try (Stream<Path> files = Files.list(pulled)) {
      return files
          .filter(file -> !file.endsWith(".keep"))
          .findFirst()
          .orElseThrow(() -> failed("no file came"));
    } catch (IOException e) {
      throw Scratch.unwritable(e);
    }
  }

  /** The file of exactly this version in a folder of packaged charts, if it is there. */
  Optional<Path> packagedIn(Path folder) {
    return version == null || !ChartRepository.isOneVersion(version)
        ? Optional.empty()
        : Stream.of("-", "-v")
            .map(joint -> folder.resolve(chart + joint + version.replaceFirst("^v", "") + ".tgz"))
            .filter(Files::isRegularFile)
            .findFirst();
  }

  SourceFault failed(String cause) {
    return SourceFault.unavailable(
        "Cannot pull the chart %s from %s: %s".formatted(chart, repository, cause),
        "Check the repository, the chart's name and version, and the credentials.");
  }

  // The password goes into helm's own files, since every user can read a command line.
  private String inRegistry(Scratch scratch, HttpLogin login, Map<String, String> environment) {
    ObjectNode config = Json.object();
    ObjectNode logins = config.putObject("auths");
    HttpLogin.Account account = login.account();
    if (account != null) {
      byte[] pair = (account.username() + ":" + account.password()).getBytes(UTF_8);
      logins
          .putObject(address().getAuthority())
          .put("auth", Base64.getEncoder().encodeToString(pair));
    }
    environment.put(
        "HELM_REGISTRY_CONFIG", scratch.write("registry.json", Json.bytes(config)).toString());
    return repository.replaceAll("/+$", "") + "/" + chart;
  }

  private String inRepository(
      Scratch scratch, Program helm, HttpLogin login, Map<String, String> environment) {
    ObjectNode config = Json.object();
    ObjectNode entry =
        config
            .putArray("repositories")
            .addObject()
            .put("name", "source")
            .put("url", address().toString());
    if (login.account() != null) {
      entry.put("username", login.account().username()).put("password", login.account().password());
    }
    authorities(scratch, login).ifPresent(file -> entry.put("caFile", file.toString()));
    environment.put(
        "HELM_REPOSITORY_CONFIG",
        scratch.write("repositories.yaml", YamlWriter.write(config).getBytes(UTF_8)).toString());
    Program.Exit update = helm.run(scratch, List.of("repo", "update"), environment);
    update.orThrow(words -> failed(update.lastIndentedLine().orElse(words)));
    return "source/" + chart;
  }

  private static Optional<Path> authorities(Scratch scratch, HttpLogin login) {
    return Optional.ofNullable(login.authorities())
        .map(pem -> scratch.write("ca.crt", (pem + "\n").getBytes(UTF_8)));
  }

  private static Path copy(Path archive, Scratch scratch) {
    try {
      return Files.copy(archive, scratch.resolve("pulled/chart.tgz"));
    } catch (IOException e) {
      throw Scratch.unwritable(e);
    }
  }

  private URI address() {
    return URI.create(repository.replace(" ", "%20"));
  }
}
