package dev.slipway.cli.command.read;

import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.command.WaitTimeoutOption;
import dev.slipway.cli.progress.WaitCondition;
import dev.slipway.cli.progress.WaitTarget;
import dev.slipway.model.Resource;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "wait",
    description = {
      "Wait until a resource is Ready for its current generation.",
      "On a terminal, each resource has one line that is redrawn; NO_COLOR turns colour off. In a pipe, a short line is printed when a resource changes state. After a timeout, it lists in full what is still waiting, since when, and what to do.",
      "It reconnects if the gateway restarts. Neither a timeout nor Ctrl-C undoes a request."
    },
    footer = "%nExample:%n  slipway wait cluster edge --timeout 45m")
public final class WaitCommand extends ResourceCommand {
  @Mixin private WaitTimeoutOption timeout = new WaitTimeoutOption();

  @Override
  protected int run() throws InterruptedException {

    Resource resource = fetch();
    if (resource.ready() && !resource.metadata().deleting()) {
      shell.out().line(label() + " is Ready");
      return DONE;
    }
    WaitTarget target = new WaitTarget(key(), resource.metadata().uid(), new WaitCondition.Ready());
    return await(List.of(target), timeout.value());
  }
}
