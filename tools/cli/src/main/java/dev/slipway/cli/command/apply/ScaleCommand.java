package dev.slipway.cli.command.apply;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.command.WaitTimeoutOption;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.RequestRefused;
import dev.slipway.cli.printer.DiffPrinter;
import dev.slipway.cli.progress.WaitCondition;
import dev.slipway.cli.progress.WaitTarget;
import dev.slipway.model.Json;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "scale",
    description = {
      "Set a MachinePool's targetSize. The hosts of members that go are wiped.",
      "A later apply of another targetSize overrides it. A pool with an autoscaler is refused."
    },
    footer = "%nExample:%n  slipway scale machinepool general 5 --wait")
public final class ScaleCommand extends ResourceCommand {
  private static final int MOST_TRIES = 5;

  @Parameters(
      index = "2",
      arity = "0..1",
      hideParamSyntax = true,
      paramLabel = "SIZE",
      description = "How many members it is to have.")
  private @Nullable String thirdWord;

  @Option(names = "--wait", description = "Show progress until the pool is Ready.")
  private boolean wait;

  @Option(names = "--dry-run", description = "Show which members would come or go, and do nothing.")
  private boolean dryRun;

  @Mixin private WaitTimeoutOption timeout = new WaitTimeoutOption();

  /** In {@code scale KIND/NAME SIZE} the second word is the size. */
  @Override
  protected @Nullable String nameWord() {
    return thirdWord == null ? null : secondWord();
  }

  private int size() {
    String word = thirdWord == null ? secondWord() : thirdWord;
    if (word == null || !word.matches("\\d{1,9}")) {
      throw new UsageFailure("SIZE must be 0 or more, as in: slipway scale machinepool general 5");
    }
    return Integer.parseInt(word);
  }

  @Override
  protected int run() throws InterruptedException {
    timeout.check(wait, dryRun);
    int size = size();
    if (!key().kind().equals(Kinds.MACHINE_POOL.name())) {
      throw new UsageFailure("only a MachinePool can be scaled");
    }

    GatewayClient gateway = gateway();
    if (dryRun) {
      shell
          .out()
          .lines(
              DiffPrinter.lines(gateway.diff(ApiPath.diff(), resized(gateway, size)), namespace));
      return DONE;
    }
    Accepted.Item item = itemIn(store(gateway, size));
    shell.out().line(label() + ": targetSize is " + size);
    if (!wait) {
      return DONE;
    }
    WaitTarget target =
        new WaitTarget(
            key(),
            requireNonNull(item.uid()),
            new WaitCondition.ReadyAt(requireNonNull(item.generation())));
    return await(List.of(target), timeout.value());
  }

  /**
   * Sends the pool with the resourceVersion that was read, so that no concurrent change is lost.
   */
  private Accepted store(GatewayClient gateway, int size) {
    for (int tries = 1; ; tries++) {
      try {
        return gateway.post(ApiPath.apply(), resized(gateway, size));
      } catch (RequestRefused e) {
        if (tries == MOST_TRIES || !e.isStale()) {
          throw e;
        }
      }
    }
  }

  private byte[] resized(GatewayClient gateway, int size) {
    ObjectNode pool = (ObjectNode) gateway.get(route());
    if (pool.path("spec").hasNonNull("autoscaler")) {
      throw new CommandFailure(
          label()
              + " is sized by its autoscaler; change minReplicas and maxReplicas, or remove spec.autoscaler");
    }
    pool.remove("status");
    pool.withObjectProperty("spec").put("targetSize", size);
    return Json.bytes(pool);
  }
}
