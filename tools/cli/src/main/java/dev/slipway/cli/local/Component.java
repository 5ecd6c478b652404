package dev.slipway.cli.local;

import static java.util.Objects.requireNonNull;

import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.SupervisedServer;
import java.util.List;
import java.util.Map;

/** A process of a local Slipway, with the names of those that must be ready before it starts. */
record Component(Server server, List<String> prerequisites) {
  /** Starts it once its prerequisites, which are among {@code started}, are ready. */
  SupervisedServer start(
      ProcessFolder processes,
      Map<String, SupervisedServer> started,
      SupervisedServer.Listener listener) {
    List<SupervisedServer> first =
        prerequisites.stream().map(name -> requireNonNull(started.get(name))).toList();
    return SupervisedServer.start(processes, server, first, listener);
  }

  String name() {
    return server.name();
  }
}
