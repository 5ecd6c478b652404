package dev.slipway.cli.local;

import java.io.PrintWriter;
import java.nio.file.Files;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "down",
    description = "Stop all that \"up\" started, and keep the data.",
    footer = "%nExample:%n  slipway down --dir /srv/slipway")
public final class DownCommand implements Runnable {
  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec spec;

  @Mixin private FolderOption dir = new FolderOption();

  @Override
  public void run() {
    PrintWriter err = spec.commandLine().getErr();
    LocalFolder folder = dir.folder();
    if (Files.notExists(folder.settingsFile()) || !Files.isDirectory(folder.path())) {
      // The folder may have been deleted under running processes.
      FolderShutdown.killStrays(folder);
      err.println("No Slipway runs in " + folder.path());
      return;
    }
    folder.requireOwner();
    boolean ran =
        folder.locked(
            err::println,
            () -> {
              boolean running = !FolderShutdown.processesOf(folder).isEmpty();
              FolderShutdown.stopAll(folder);
              return running;
            });
    err.println(
        (ran ? "Slipway is stopped." : "Slipway was not running.")
            + " Its data is kept in "
            + folder.path());
  }
}
