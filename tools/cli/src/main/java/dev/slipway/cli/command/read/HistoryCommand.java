package dev.slipway.cli.command.read;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "history",
    description = "List the revisions that an Application has synced, newest first.",
    footer = "%nExample:%n  slipway history application shop")
public final class HistoryCommand extends ResourceCommand {
  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    if (!key().kind().equals(Kinds.APPLICATION.name())) {
      throw new UsageFailure(
          "only an Application has a history of revisions; see `"
              + DisplayText.command("results", key())
              + " --all`");
    }
    List<JsonNode> history = fetch().status().details().path("history").valueStream().toList();
    output.printList(
        shell,
        history,
        List.of("REVISION", "SYNCED", "TRIGGER", "HEALTHY"),
        HistoryCommand::row,
        label() + " has synced no revision yet");
    return DONE;
  }

  private static List<String> row(JsonNode entry) {
    String synced =
        DisplayText.moment(Instant.parse(entry.path("syncedAt").asText()), Instant.now());
    String healthy =
        !entry.has("healthy") ? "unknown" : entry.path("healthy").asBoolean() ? "yes" : "no";
    return List.of(
        entry.path("revision").asText(), synced, entry.path("trigger").asText(), healthy);
  }
}
