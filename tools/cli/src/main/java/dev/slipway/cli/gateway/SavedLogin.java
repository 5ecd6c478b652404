package dev.slipway.cli.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.UserFolders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The file in which {@code slipway login} keeps a server and its token. */
public record SavedLogin(Path file) {
  public static SavedLogin standard(Map<String, String> environment) {
    return new SavedLogin(UserFolders.config(environment).resolve("login.json"));
  }

  public Optional<GatewayEndpoint> read() {
    return PrivateFiles.read(file).map(this::parse);
  }

  /** For the commands that replace or remove the file, which a damaged one must not stop. */
  public Optional<GatewayEndpoint> readIfIntact() {
    try {
      return read();
    } catch (CommandFailure damaged) {
      return Optional.empty();
    }
  }

  public void write(GatewayEndpoint login) {
    PrivateFiles.write(
        file, Json.text(Json.object().put("url", login.url()).put("token", login.token())) + "\n");
  }

  public void delete() {
    PrivateFiles.delete(file);
  }

  private GatewayEndpoint parse(String text) {
    JsonNode saved;
    try {
      saved = Json.mapper().readTree(text);
    } catch (IOException mayQuoteTheToken) {
      saved = Json.object();
    }
    String url = saved.path("url").asText();
    String token = saved.path("token").asText();
    if (!GatewayEndpoint.isServerUrl(url) || !GatewayEndpoint.isToken(token)) {
      throw new CommandFailure(file + " is damaged; run `slipway login URL` or `slipway logout`");
    }
    return new GatewayEndpoint(url, token, true);
  }
}
