package dev.slipway.testkit.throwaway;

import dev.slipway.servers.FreePorts;
import dev.slipway.servers.prometheus.PrometheusServer;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.net.URI;
import java.util.Optional;

/** A Prometheus for a test. */
public final class ThrowawayPrometheus extends ThrowawayServer {
  private final PrometheusServer server;

  private ThrowawayPrometheus(ThrowawayFolder folder, PrometheusServer server) {
    super(folder, server);
    this.server = server;
  }

  /** Takes the text of {@code prometheus.yml}, and returns once the server answers queries. */
  public static ThrowawayPrometheus start(String configuration) {
    // Found first, so that a slow download does not count against the start.
    Toolchain.standard().find(Tool.PROMETHEUS);
    ThrowawayFolder folder = new ThrowawayFolder();
    var server =
        new PrometheusServer(
            Toolchain.standard(),
            folder.path().resolve("prometheus"),
            FreePorts.next(),
            configuration,
            Optional.empty());
    return started(folder, new ThrowawayPrometheus(folder, server));
  }

  public URI url() {
    return server.url();
  }
}
