package dev.slipway.cli.sim;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "slow",
    sortOptions = false,
    description = "Set how long simulated hosts take. With no option, they are quick again.",
    footer = "%nExample:%n  slipway sim slow host-3 --boot 900")
final class SlowCommand extends SimulatorCommand {
  @Parameters(arity = "0..1", paramLabel = "HOST", description = "One host, and else all.")
  private @Nullable String host;

  @Option(names = "--scale", paramLabel = "SHARE", description = "1 is a slow real server.")
  private @Nullable Double scale;

  @Option(names = "--boot", paramLabel = "SECONDS", description = "From power-on to Talos.")
  private @Nullable Double boot;

  @Option(names = "--cleaning", paramLabel = "SECONDS", description = "Metal3's cleaning.")
  private @Nullable Double cleaning;

  @Option(
      names = "--deployment",
      paramLabel = "SECONDS",
      description = "Metal3's writing of an image.")
  private @Nullable Double deployment;

  @Option(names = "--pull", paramLabel = "SECONDS", description = "The pull of an installer.")
  private @Nullable Double pull;

  @Option(names = "--leave-etcd", paramLabel = "SECONDS", description = "Leaving etcd.")
  private @Nullable Double leaveEtcd;

  @Option(
      names = "--wipe",
      paramLabel = "SECONDS",
      description = "From the silence of a reset to its wipe.")
  private @Nullable Double wipe;

  @Override
  List<String> run() throws InterruptedException {
    ObjectNode delays =
        Json.object()
            .put("scale", scale)
            .put("bootSeconds", boot)
            .put("cleaningSeconds", cleaning)
            .put("deploymentSeconds", deployment)
            .put("pullSeconds", pull)
            .put("leaveEtcdSeconds", leaveEtcd)
            .put("wipeSeconds", wipe);
    String route = (host == null ? "" : HostCommands.route(host)) + "/delays";
    return List.of("Delays set: " + send("PUT", route, Json.text(delays)));
  }
}
