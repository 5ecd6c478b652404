package dev.slipway.cli.command;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.servers.ServerException;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;

/** Runs a command, and turns each failure into one line of text and an exit code. */
public abstract class BaseCommand implements Callable<Integer> {
  protected static final int DONE = 0;
  protected static final int FAILED = 1;

  protected UserShell shell = UserShell.ofThisProcess();

  /** Replaces this process's streams and environment, for a caller that has its own. */
  public final BaseCommand in(UserShell other) {
    shell = other;
    return this;
  }

  /** Returns the exit code. */
  protected abstract int run() throws InterruptedException;

  @Override
  public final Integer call() {
    try {
      return run();
    } catch (UsageFailure e) {
      fail(e);
      return ExitCode.USAGE;
    } catch (Output.Closed e) {
      return e.readerHasGone() ? FAILED : fail(e);
    } catch (CommandFailure | ServerException e) {
      return fail(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return fail("interrupted");
    } catch (RuntimeException e) {
      return fail(
          "unexpected fault (" + e + "); check that this client and the server are of one version");
    }
  }

  private int fail(RuntimeException fault) {
    return fail(String.valueOf(fault.getMessage()));
  }

  protected int fail(String message) {
    shell.err().line("slipway: " + message);
    return FAILED;
  }
}
