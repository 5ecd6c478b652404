package dev.slipway.cli.local;

import dev.slipway.servers.Probes;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import java.net.URI;
import java.util.Optional;

/** One of Slipway's own programs: a service or the simulator. */
record JarServer(String name, Launch launch, URI readiness, Optional<ManagementCluster> management)
    implements Server {

  @Override
  public void prepare(ProcessFolder processes) {
    management.ifPresent(ManagementCluster::requireUnchanged);
  }

  @Override
  public boolean answers() {
    return Probes.http(readiness);
  }
}
