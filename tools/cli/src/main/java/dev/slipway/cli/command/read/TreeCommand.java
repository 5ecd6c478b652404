package dev.slipway.cli.command.read;

import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.printer.ResourceTree;
import dev.slipway.cli.printer.ResourceTreeLoader;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "tree",
    description = {
      "Show what a resource owns and needs, and what each of those waits for.",
      "A line with no verb is deleted with its parent. `runs` marks what is installed in a cluster, and `needs` what a spec refers to."
    },
    footer = "%nExample:%n  slipway tree cluster edge")
public final class TreeCommand extends ResourceCommand {
  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    GatewayClient gateway = gateway();
    Resource root = fetch();
    ResourceTree tree = ResourceTreeLoader.of(root, kind -> gateway.resources(kind, namespace));
    if (root.spec().has("tenants")) {
      tree = ResourceTreeLoader.withTenants(tree, root, gateway.resources(Kinds.APPLICATION, null));
    }
    output.print(shell, Json.tree(tree), tree::lines);
    return DONE;
  }
}
