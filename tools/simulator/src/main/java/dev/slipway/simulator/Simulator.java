package dev.slipway.simulator;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.simulator.apid.ApidListeners;
import dev.slipway.simulator.cluster.ClusterSupervisors;
import dev.slipway.simulator.cluster.EtcdSnapshots;
import dev.slipway.simulator.config.ConfigValidator;
import dev.slipway.simulator.control.ControlServer;
import dev.slipway.simulator.metal3.Metal3Operator;
import dev.slipway.simulator.rack.Machined;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.support.KubeHelpers;
import dev.slipway.simulator.traffic.TrafficGenerator;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All parts of the simulator, wired together. */
final class Simulator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Simulator.class);

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  synchronized void start(Path dir, Path kubeconfig, int hosts, int port) throws IOException {
    Clock clock = Clock.systemUTC();
    FileChannel lock =
        own(
            FileChannel.open(
                PrivateFiles.createFolder(dir).resolve("simulator.lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE));
    if (lock.tryLock() == null) {
      throw new IllegalStateException("Another simulator is running in " + dir);
    }
    Toolchain toolchain = Toolchain.standard();
    ConfigValidator check = new ConfigValidator(toolchain.find(Tool.TALOSCTL));
    Rack rack = own(new Rack(dir, hosts, check, clock));
    ClusterSupervisors clusters = own(new ClusterSupervisors(dir, rack, toolchain, clock));
    Machined machined = new Machined(rack, check);
    ApidListeners listeners =
        own(new ApidListeners(rack, machined, new EtcdSnapshots(dir, machined, toolchain), clock));
    Metal3Operator operator =
        own(
            new Metal3Operator(
                KubeHelpers.client(Config.fromKubeconfig(kubeconfig.toFile())), rack, clock));
    own(
        new ControlServer(
            port,
            rack,
            clusters,
            new TrafficGenerator(dir, clock),
            () -> operator.registered() && listeners.allListening()));
    LOG.info(
        "{} simulated hosts from {} upwards; controls on http://127.0.0.1:{}",
        rack.view().hosts().size(),
        rack.view().host("host-1").hardware().address(),
        port);
  }

  /** Stops every part and every process, newest first. The simulated servers notice nothing. */
  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("A part did not stop cleanly", e);
      }
    }
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }
}
