package dev.slipway.cli.command.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.model.Json;
import dev.slipway.model.access.NamedToken;
import dev.slipway.model.access.Role;
import dev.slipway.model.access.TokenRequest;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "create",
    description = "Make a token, and print its value this once.",
    footer =
        "%nExample:%n  (umask 077; slipway token create ci -n shop --role operator > ci.token)")
public final class TokenCreateCommand extends ClientCommand {
  @Parameters(
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "What the audit trail will call it.")
  private String name = "";

  @Option(
      names = "--role",
      required = true,
      paramLabel = "viewer|operator|admin",
      description = "Its role in the namespace.")
  private Role role = Role.VIEWER;

  @Option(
      names = "--also-in",
      split = ",",
      paramLabel = "NAMESPACE",
      description = "Other namespaces where it has that role; '*' for all.")
  private List<String> alsoIn = new ArrayList<>();

  @Option(
      names = "--ttl",
      paramLabel = "DURATION",
      converter = ArgumentConverters.ToTimeout.class,
      description = "How long it lasts. Default: 2160h, which is 90 days.")
  private @Nullable Duration ttl;

  @Override
  protected int run() {
    byte[] request = Json.bytes(new TokenRequest(name, role, alsoIn, ttl));
    JsonNode answer =
        gateway().exchange("POST", ApiPath.in(namespace).at("tokens"), request, "value");
    NamedToken.Issued issued = Json.read(answer, NamedToken.Issued.class);
    shell
        .err()
        .line(
            "Token %s is %s until %s. Its value is not shown again."
                .formatted(
                    name,
                    DisplayText.grant(issued.token().grant()),
                    issued.token().expiresAt().truncatedTo(ChronoUnit.SECONDS)));
    shell.out().line(issued.value());
    return DONE;
  }
}
