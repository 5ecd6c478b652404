package dev.slipway.cli.command.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.model.Json;
import dev.slipway.model.access.NamedToken;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "List named tokens, without their values.",
    footer = "%nExample:%n  slipway token list -n shop")
public final class TokenListCommand extends ListingCommand {

  @Override
  protected int run() {
    return print(
        gateway().list(routeTo("tokens")),
        List.of("NAMESPACE", "NAME", "ROLE", "EXPIRES", "CREATED BY"),
        TokenListCommand::row,
        "There is no token");
  }

  private static List<String> row(JsonNode item) {
    NamedToken token = Json.read(item, NamedToken.class);
    Duration left = Duration.between(Instant.now(), token.expiresAt());
    return List.of(
        token.namespace(),
        token.name(),
        DisplayText.grant(token.grant()),
        left.isNegative()
            ? "expired"
            : token.suspended() ? "suspended" : "in " + DisplayText.span(left),
        token.createdBy());
  }
}
