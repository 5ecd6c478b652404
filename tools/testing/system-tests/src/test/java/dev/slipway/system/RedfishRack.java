package dev.slipway.system;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.simulator.apid.ApidListeners;
import dev.slipway.simulator.cluster.ClusterSupervisors;
import dev.slipway.simulator.cluster.EtcdSnapshots;
import dev.slipway.simulator.config.ConfigValidator;
import dev.slipway.simulator.rack.Machined;
import dev.slipway.simulator.rack.Rack;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The simulator's servers without its Metal3. Each has a Redfish BMC instead, and boots Ironic's
 * agent from the network. What that agent writes is what the simulated Talos boots with.
 */
final class RedfishRack implements AutoCloseable {
  /** The content of every file: the image, and the agent's kernel and ramdisk. */
  static final byte[] FILE = new byte[4096];

  final Rack rack;
  final URI files;
  final Map<String, RedfishServer> servers = new TreeMap<>();

  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(8);
  private final HttpServer http =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final ClusterSupervisors clusters;
  private final ApidListeners listeners;

  RedfishRack(Path folder, int hosts, URI ironic) throws IOException {
    Clock clock = Clock.systemUTC();
    Toolchain toolchain = Toolchain.standard();
    ConfigValidator check = new ConfigValidator(toolchain.find(Tool.TALOSCTL));
    rack = new Rack(Files.createDirectories(folder), hosts, check, clock);
    clusters = new ClusterSupervisors(folder, rack, toolchain, clock);
    Machined machined = new Machined(rack, check);
    listeners =
        new ApidListeners(rack, machined, new EtcdSnapshots(folder, machined, toolchain), clock);

    URI base = URI.create("http://127.0.0.1:" + http.getAddress().getPort());
    files = base.resolve("/files");
    http.createContext(
        files.getPath(),
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Length", Integer.toString(FILE.length));
            boolean head = exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(200, head ? -1 : FILE.length);
            if (!head) {
              exchange.getResponseBody().write(FILE);
            }
          }
        });
    JsonRoute.add(http, "/redfish/v1", (method, path, body) -> RedfishServer.serviceRoot());
    for (String name : rack.view().hosts().keySet()) {
      RedfishServer server = new RedfishServer(rack, name, base, ironic, folder);
      servers.put(name, server);
      JsonRoute.add(http, server.address().getPath(), server::answer);
      JsonRoute.add(http, server.agent.address().getPath(), server.agent::answer);
      var unused =
          threads.scheduleWithFixedDelay(server.agent::callIronic, 0, 700, TimeUnit.MILLISECONDS);
    }
    http.setExecutor(threads);
    http.start();
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
    listeners.close();
    clusters.close();
    rack.close();
  }
}
