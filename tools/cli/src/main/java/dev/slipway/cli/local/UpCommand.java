package dev.slipway.cli.local;

import dev.slipway.cli.gateway.SavedLogin;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "up",
    description = {
      "Start Slipway in the background, and return when it is ready.",
      "An option that is left out keeps the value it had in this folder.",
      "SLIPWAY_JAVA_OPTIONS has options for the JVMs of the services."
    },
    footer =
        "%nExamples:%n  slipway up --simulate 5"
            + "%n  slipway up --kubeconfig management.kubeconfig --dir /srv/slipway")
public final class UpCommand implements Runnable {
  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec spec;

  @Mixin private FolderOption dir = new FolderOption();

  @Option(
      names = "--kubeconfig",
      paramLabel = "F",
      converter = FolderOption.NonEmptyPath.class,
      description = "Use this management cluster, not a local API server.")
  private @Nullable Path kubeconfig;

  @Option(names = "--simulate", paramLabel = "N", description = "Run N simulated servers.")
  private @Nullable Integer simulate;

  @Option(
      names = "--split",
      negatable = true,
      description = "Run each service in a process of its own.")
  private @Nullable Boolean split;

  @Option(
      names = "--instances",
      paramLabel = "N",
      description = "Run N instances of each service, which share the work.")
  private @Nullable Integer instances;

  @Override
  public void run() {
    if (instances != null && (instances < 1 || instances > FolderSettings.MOST_INSTANCES)) {
      throw new ParameterException(
          spec.commandLine(),
          "--instances must be from 1 to "
              + FolderSettings.MOST_INSTANCES
              + ", but is "
              + instances);
    }
    if (simulate != null && simulate < 0) {
      throw new ParameterException(
          spec.commandLine(), "--simulate must be 0 or more, but is " + simulate);
    }
    var options =
        new FolderSettings.Options(
            Optional.ofNullable(kubeconfig).map(UserKubeconfig::read),
            Optional.ofNullable(simulate),
            Optional.ofNullable(split),
            Optional.ofNullable(instances));
    PrintWriter err = spec.commandLine().getErr();
    LocalFolder folder = dir.folder();
    Toolchain tools = new Toolchain(System.getenv(), err::println);

    FolderSettings settings =
        new FolderStartup(folder, InstalledJars.current(), tools, err::println).run(options);

    int hosts = settings.simulatedHosts();
    String simulated = ", with " + hosts + " simulated " + (hosts == 1 ? "server" : "servers");
    err.println("Slipway is ready at " + settings.url("gateway") + (hosts > 0 ? simulated : ""));
    if (!folder.equals(LocalFolder.standard(System.getenv()))) {
      err.println(
          "To use it: eval \"$(slipway env --dir "
              + ShellQuoting.quote(folder.path().toString())
              + ")\"");
    } else if (System.getenv().getOrDefault("SLIPWAY_DIR", "").isEmpty()) {
      SavedLogin.standard(System.getenv())
          .readIfIntact()
          .ifPresent(
              login ->
                  err.println(
                      "Commands go to %s, where you are signed in. To use this one: eval \"$(slipway env)\""
                          .formatted(login)));
    }
  }
}
