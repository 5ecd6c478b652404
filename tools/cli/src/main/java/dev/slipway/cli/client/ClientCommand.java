package dev.slipway.cli.client;

import dev.slipway.cli.CommandFailure;
import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.progress.Ending;
import dev.slipway.cli.progress.Waiter;
import dev.slipway.cli.show.Words;
import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.admission.Accepted;
import dev.slipway.servers.ServerException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** What the client commands share: a namespace, a gateway, and faults as lines of text. */
abstract class ClientCommand implements Callable<Integer> {
  static final int DONE = 0;
  static final int FAILED = 1;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAMESPACE",
      converter = Converters.ToNamespace.class,
      description = "The namespace. Default: default.")
  String namespace = "default";

  final Shell shell;

  ClientCommand(Shell shell) {
    this.shell = shell;
  }

  /** Returns the exit code. */
  abstract int run() throws InterruptedException;

  @Override
  public final Integer call() {
    try {
      return run();
    } catch (Misuse e) {
      complain(e);
      return ExitCode.USAGE;
    } catch (Output.Closed e) {
      return e.readerHasGone() ? FAILED : complain(e);
    } catch (CommandFailure | ServerException e) {
      return complain(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return complain("interrupted");
    } catch (RuntimeException e) {
      return complain(
          "unexpected fault (" + e + "); check that this client and the server are of one version");
    }
  }

  Gateway gateway() {
    return new Gateway(Endpoints.find(shell));
  }

  Waiter waiter(Gateway gateway, Duration timeout) {
    return new Waiter(gateway, namespace, timeout);
  }

  /** The exit code of a wait. If it did not succeed, this says why. */
  int conclude(Ending ending) {
    if (ending.succeeded()) {
      return DONE;
    }
    shell.err().lines(ending.report(Instant.now()));
    return FAILED;
  }

  /** Says what the gateway did with each resource of a request. */
  void print(Accepted accepted) {
    String suffix = accepted.dryRun() ? " (dry run)" : "";
    shell
        .out()
        .lines(
            accepted.items().stream()
                .map(
                    item ->
                        Words.name(item.key(), namespace) + " " + item.action().wireName() + suffix)
                .toList());
  }

  private int complain(RuntimeException fault) {
    return complain(String.valueOf(fault.getMessage()));
  }

  int complain(String message) {
    shell.err().line("slipway: " + message);
    return FAILED;
  }
}
