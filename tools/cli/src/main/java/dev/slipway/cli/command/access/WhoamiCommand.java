package dev.slipway.cli.command.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.model.Json;
import dev.slipway.model.access.Grant;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "whoami",
    description = "Tell whose the token is, and its roles in all namespaces.",
    footer = "%nExample:%n  SLIPWAY_TOKEN=$(cat ci.token) slipway whoami")
public final class WhoamiCommand extends ClientCommand {
  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    JsonNode caller = gateway().whoami();
    output.print(shell, caller, () -> describe(caller));
    return DONE;
  }

  private static List<String> describe(JsonNode caller) {
    String until = caller.has("expiresAt") ? ", until " + caller.get("expiresAt").asText() : "";
    Stream<String> grants =
        caller
            .path("grants")
            .valueStream()
            .map(grant -> "  " + DisplayText.grant(Json.read(grant, Grant.class)));
    return Stream.concat(Stream.of(caller.path("name").asText() + until), grants).toList();
  }
}
