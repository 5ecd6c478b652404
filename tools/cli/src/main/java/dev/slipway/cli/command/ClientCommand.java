package dev.slipway.cli.command;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.progress.ProgressView;
import dev.slipway.cli.progress.ResourceWaiter;
import dev.slipway.cli.progress.WaitCondition;
import dev.slipway.cli.progress.WaitResult;
import dev.slipway.cli.progress.WaitTarget;
import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that has a namespace, and may call the gateway. */
public abstract class ClientCommand extends BaseCommand {
  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAMESPACE",
      converter = ArgumentConverters.ToNamespace.class,
      description = "The namespace. Default: default.")
  protected String namespace = "default";

  protected GatewayClient gateway() {
    return new GatewayClient(GatewayLocator.find(shell));
  }

  /** The namespace is named only if it is not the command's own. */
  protected String label(ResourceKey key) {
    return DisplayText.name(key, namespace);
  }

  /** Shows the progress of these resources until the wait ends, and returns the exit code. */
  protected int await(List<WaitTarget> targets, Duration timeout) throws InterruptedException {
    return exitCode(
        new ResourceWaiter(gateway(), namespace, timeout).await(targets, ProgressView.of(shell)));
  }

  /**
   * Requests an action, prints the answer of the service that carries it out, and returns the exit
   * code.
   */
  protected int requestAction(ResourceKey key, Action.Verb verb, ApiPath request, Duration timeout)
      throws InterruptedException {
    GatewayClient gateway = gateway();
    // The answer may come from another resource: a pool answers for its member.
    Accepted.Item item = gateway.post(request).items().get(0);
    WaitCondition condition = new WaitCondition.Acknowledged(verb, requireNonNull(item.actionId()));
    WaitTarget target = new WaitTarget(item.key(), requireNonNull(item.uid()), condition);
    WaitResult result =
        new ResourceWaiter(gateway, namespace, timeout).await(List.of(target), ProgressView.SILENT);
    if (result.succeeded()) {
      shell.out().line(label(key) + ": " + result.rows().get(0).state().text());
    }
    return exitCode(result);
  }

  /** If the wait did not succeed, this also says why. */
  private int exitCode(WaitResult result) {
    if (result.succeeded()) {
      return DONE;
    }
    shell.err().lines(result.report(Instant.now()));
    return FAILED;
  }

  /** Says what the gateway did with each resource of a request. */
  protected void print(Accepted accepted) {
    String suffix = accepted.dryRun() ? " (dry run)" : "";
    for (Accepted.Item item : accepted.items()) {
      shell.out().line(label(item.key()) + " " + item.action().wireName() + suffix);
    }
  }
}
