package dev.slipway.servers.kubernetes;

import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.SupervisedServer;
import dev.slipway.servers.toolchain.Toolchain;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * etcd, an API server and, if asked, the controller manager and scheduler, all kept running.
 * Records and logs go to {@code run} and {@code logs} in the spec's folder. Processes that an
 * earlier run left there are adopted if they match the spec, and replaced if not.
 */
public final class ControlPlane implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  private final Toolchain toolchain;
  private final ControlPlaneSpec spec;
  private final ProcessFolder processes;
  private final ApiServer apiServerProgram;
  private final SupervisedServer etcd;
  private volatile @Nullable SupervisedServer apiServer;
  private List<SupervisedServer> controllers = List.of();

  private ControlPlane(Toolchain toolchain, ControlPlaneSpec spec) {
    this.toolchain = toolchain;
    this.spec = spec;
    this.processes = new ProcessFolder(spec.folder());
    this.apiServerProgram = new ApiServer(toolchain, spec);
    Etcd etcdProgram = new Etcd(toolchain, spec.folder());
    install(etcdProgram, apiServerProgram);
    this.etcd = SupervisedServer.start(processes, etcdProgram);
  }

  /** Starts etcd and the API server, and returns once the API answers. */
  public static ControlPlane start(Toolchain toolchain, ControlPlaneSpec spec) {
    ControlPlane plane = new ControlPlane(toolchain, spec);
    try {
      plane.startApiServer();
      return plane;
    } catch (RuntimeException e) {
      plane.close();
      throw e;
    }
  }

  /** What it was started from, with its address and kubeconfig. */
  public ControlPlaneSpec spec() {
    return spec;
  }

  /** Says whether the API server runs and has answered. */
  public boolean isServing() {
    SupervisedServer current = apiServer;
    return current != null && current.isReady();
  }

  /** Starts the API server unless it runs, and returns once it answers. */
  public synchronized void startApiServer() {
    if (apiServer == null) {
      apiServer =
          SupervisedServer.start(
              processes, apiServerProgram, List.of(etcd), SupervisedServer.Listener.NONE);
    }
    apiServer.awaitReady(START_LIMIT);
  }

  /** Stops the API server alone. The controllers wait for its return. */
  public synchronized void stopApiServer() {
    if (apiServer != null) {
      apiServer.close();
      apiServer = null;
    }
  }

  /** Starts the controller manager and the scheduler unless they run. */
  public synchronized ControlPlane startControllers() {
    if (controllers.isEmpty()) {
      Server manager = ControlPlaneComponent.manager(toolchain, spec);
      Server scheduler = ControlPlaneComponent.scheduler(toolchain, spec);
      install(manager, scheduler);
      controllers =
          Stream.of(manager, scheduler)
              .map(each -> SupervisedServer.start(processes, each))
              .toList();
    }
    controllers.forEach(controller -> controller.awaitReady(START_LIMIT));
    return this;
  }

  /** Stops every process and keeps the data. */
  @Override
  public synchronized void close() {
    Waiting.forAll(
        Stream.concat(controllers.stream(), Stream.ofNullable(apiServer)).toList(),
        SupervisedServer::close);
    controllers = List.of();
    apiServer = null;
    etcd.close();
    processes.stopAll();
  }

  /** Finds the programs first, so that a slow download does not count against the start. */
  private static void install(Server... servers) {
    for (Server server : servers) {
      server.launch();
    }
  }
}
