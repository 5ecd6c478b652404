package dev.slipway.cli.local;

import static java.util.Objects.requireNonNull;

import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.Supervised;
import java.util.List;
import java.util.Map;

/** A process of a local Slipway, with the names of those that must be ready before it starts. */
record Component(Server server, List<String> prerequisites) {
  /** Starts it once its prerequisites, which are among {@code started}, are ready. */
  Supervised start(
      ProcessFolder processes, Map<String, Supervised> started, Supervised.Listener listener) {
    List<Supervised> first =
        prerequisites.stream().map(name -> requireNonNull(started.get(name))).toList();
    return Supervised.start(processes, server, first, listener);
  }

  String name() {
    return server.name();
  }
}
