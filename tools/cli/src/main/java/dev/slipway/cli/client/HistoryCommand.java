package dev.slipway.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.show.Words;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.cli.terminal.Table;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code slipway history}. */
@Command(
    name = "history",
    description = "List the revisions that an Application has synced, newest first.",
    footer = "%nExample:%n  slipway history application shop")
public final class HistoryCommand extends ResourceCommand {
  @Mixin private FormatOption output = new FormatOption();

  public HistoryCommand() {
    super(Shell.ofThisProcess());
  }

  @Override
  int run() {
    if (!key().kind().equals(Kinds.APPLICATION.name())) {
      throw new Misuse(
          "only an Application has a history of revisions; see `slipway results --all`");
    }
    List<JsonNode> history =
        fetch(gateway()).status().details().path("history").valueStream().toList();
    if (output.format != null) {
      shell.out().document(output.format.writeList(history));
    } else if (history.isEmpty()) {
      shell.err().line(label() + " has synced no revision yet");
    } else {
      Stream<List<String>> rows = history.stream().map(HistoryCommand::row);
      shell
          .out()
          .lines(
              Table.of(
                  Stream.concat(
                          Stream.of(List.of("REVISION", "SYNCED", "TRIGGER", "HEALTHY")), rows)
                      .toList()));
    }
    return DONE;
  }

  private static List<String> row(JsonNode entry) {
    String synced = Words.moment(Instant.parse(entry.path("syncedAt").asText()), Instant.now());
    String healthy =
        !entry.has("healthy") ? "unknown" : entry.path("healthy").asBoolean() ? "yes" : "no";
    return List.of(
        entry.path("revision").asText(), synced, entry.path("trigger").asText(), healthy);
  }
}
