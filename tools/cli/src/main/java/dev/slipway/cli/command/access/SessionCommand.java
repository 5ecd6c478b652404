package dev.slipway.cli.command.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.GatewayLocator;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.model.Json;
import dev.slipway.model.access.UserSession;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "session",
    description =
        "List and end sessions of the console and the CLI. It needs the role admin in every namespace.",
    footer = "%nExample:%n  slipway session list",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {SessionCommand.ListSessions.class, SessionCommand.EndSessions.class})
public final class SessionCommand {
  private static final ApiPath SESSIONS = ApiPath.ROOT.at("sessions");
  private static final String WHO = "The caller, such as user:ada@example.com.";

  @Command(
      name = "list",
      description = "List who is signed in.",
      footer = "%nExample:%n  slipway session list user:ada@example.com")
  public static final class ListSessions extends BaseCommand {
    @Parameters(paramLabel = "WHO", arity = "0..1", description = WHO)
    private @Nullable String who;

    @Mixin private FormatOption output = new FormatOption();

    @Override
    protected int run() {
      output.printList(
          shell,
          new GatewayClient(GatewayLocator.find(shell))
              .list(who == null ? SESSIONS : SESSIONS.with("who", who)),
          List.of("ID", "WHO", "CLIENT", "AGE", "EXPIRES"),
          ListSessions::row,
          "There is no session");
      return DONE;
    }

    private static List<String> row(JsonNode item) {
      UserSession session = Json.read(item, UserSession.class);
      Instant now = Instant.now();
      return List.of(
          session.id(),
          session.who(),
          session.client().wireName(),
          DisplayText.span(Duration.between(session.createdAt(), now)),
          "in " + DisplayText.span(Duration.between(now, session.expiresAt())));
    }
  }

  @Command(
      name = "end",
      description = "Sign a caller out everywhere, at once.",
      footer = "%nExample:%n  slipway session end user:ada@example.com")
  public static final class EndSessions extends BaseCommand {
    @Parameters(paramLabel = "WHO", description = WHO)
    private String who = "";

    @Option(names = "--id", paramLabel = "ID", description = "End only this session.")
    private @Nullable String id;

    @Override
    protected int run() {
      ApiPath route = SESSIONS.with("who", who);
      JsonNode ended =
          new GatewayClient(GatewayLocator.find(shell))
              .exchange("DELETE", id == null ? route : route.with("id", id), "items");
      shell
          .out()
          .line("Ended " + DisplayText.count(ended.path("items").size(), "session") + " of " + who);
      return DONE;
    }
  }
}
