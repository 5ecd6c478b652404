package dev.slipway.cli.command.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.gateway.ApiPath;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists tokens or audit entries, of one namespace or of all. */
abstract class ListingCommand extends ClientCommand {
  @Option(
      names = {"-A", "--all-namespaces"},
      description = "Of every namespace. It needs the role admin in all of them.")
  private boolean everywhere;

  @Mixin private FormatOption output = new FormatOption();

  ApiPath routeTo(String collection) {
    return ApiPath.collection(collection, everywhere ? null : namespace);
  }

  int print(
      List<JsonNode> items, List<String> head, Function<JsonNode, List<String>> row, String none) {
    output.printList(
        shell, items, head, row, none + (everywhere ? "" : " in the namespace " + namespace));
    return DONE;
  }
}
