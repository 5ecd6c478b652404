package dev.slipway.cli.local;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import java.nio.file.Path;

/** The user's own management cluster: a kubeconfig, and the server that it led to. */
record UserKubeconfig(Path kubeconfig, String server) {

  /** Reads the server of the file's current context. */
  static UserKubeconfig read(Path file) {
    JsonNode config = parse(file);
    String context = config.path("current-context").asText();
    if (context.isEmpty()) {
      throw new CommandFailure("The kubeconfig " + file + " has no current-context.");
    }
    String cluster = named(config, "contexts", context).path("context").path("cluster").asText();
    String server = named(config, "clusters", cluster).path("cluster").path("server").asText();
    if (server.isEmpty()) {
      throw new CommandFailure(
          "The kubeconfig %s names no server for its context \"%s\".".formatted(file, context));
    }
    return new UserKubeconfig(file.toAbsolutePath().normalize(), server);
  }

  /**
   * One {@code kubectl config use-context} would otherwise point the services at another cluster.
   */
  void requireUnchanged() {
    String now = read(kubeconfig).server;
    if (!now.equals(server)) {
      throw new ServerException(
          "%s now leads to %s, but the management cluster is %s. Set its current-context back."
              .formatted(kubeconfig, now, server));
    }
  }

  private static JsonNode parse(Path file) {
    String text =
        PrivateFiles.read(file)
            .orElseThrow(() -> new CommandFailure("The kubeconfig " + file + " does not exist."));
    try {
      return new YAMLMapper().readTree(text);
    } catch (JsonProcessingException e) {
      // The parser's message quotes the line, which may hold a key.
      String line = e.getLocation() == null ? "" : " near line " + e.getLocation().getLineNr();
      throw new CommandFailure("The kubeconfig " + file + " is not valid YAML" + line + ".");
    }
  }

  private static JsonNode named(JsonNode config, String list, String name) {
    for (JsonNode entry : config.path(list)) {
      if (entry.path("name").asText().equals(name)) {
        return entry;
      }
    }
    return MissingNode.getInstance();
  }
}
