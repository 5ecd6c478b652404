package dev.slipway.cli.local;

import dev.slipway.servers.process.Server;
import java.util.List;

/** A process of a local Slipway, with the names of those that must be ready before it starts. */
record Part(Server server, List<String> prerequisites) {
  String name() {
    return server.name();
  }
}
