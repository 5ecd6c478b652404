package dev.slipway.cli.command.apply;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.command.WaitTimeoutOption;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.printer.DiffPrinter;
import dev.slipway.cli.progress.WaitCondition;
import dev.slipway.cli.progress.WaitTarget;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "delete",
    description = {
      "Delete a resource, and what it made.",
      "Before it deletes a Machine, a MachinePool or a Cluster, it prints which disks will be erased. It does not prompt."
    },
    footer =
        "%nExamples:%n  slipway delete machine edge-worker-2 --dry-run"
            + "%n  slipway delete application shop --wait")
public final class DeleteCommand extends ResourceCommand {
  private static final Set<String> ERASING =
      Set.of(Kinds.CLUSTER.name(), Kinds.MACHINE.name(), Kinds.MACHINE_POOL.name());

  @Option(names = "--wait", description = "Show progress until it is gone.")
  private boolean wait;

  @Option(names = "--orphan", description = "Forget the resource, and leave what it made.")
  private boolean orphan;

  @Option(
      names = "--dry-run",
      description = "Show what would be deleted and erased, and do nothing.")
  private boolean dryRun;

  @Mixin private WaitTimeoutOption timeout = new WaitTimeoutOption();

  @Override
  protected int run() throws InterruptedException {

    if (dryRun && (wait || orphan)) {
      throw new UsageFailure("--dry-run goes with neither --wait nor --orphan");
    }
    timeout.check(wait, dryRun);
    GatewayClient gateway = gateway();
    ApiPath preview = route().at("diff").with("delete", true);
    if (dryRun) {
      shell.out().lines(DiffPrinter.lines(gateway.diff(preview), namespace));
      return DONE;
    }
    if (!orphan && ERASING.contains(key().kind())) {
      // The timeout is short, so that a service that is down does not hold up the delete.
      shell.err().lines(DiffPrinter.lines(gateway.diff(preview.with("timeout", "10s")), namespace));
    }
    Accepted accepted = gateway.delete(orphan ? route().with("orphan", true) : route());
    print(accepted);
    if (!wait) {
      return DONE;
    }
    WaitTarget target =
        new WaitTarget(key(), requireNonNull(itemIn(accepted).uid()), new WaitCondition.Gone());
    return await(List.of(target), timeout.value());
  }
}
