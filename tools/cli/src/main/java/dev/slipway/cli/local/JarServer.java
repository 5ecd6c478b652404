package dev.slipway.cli.local;

import dev.slipway.cli.doctor.Finding;
import dev.slipway.cli.doctor.ServiceHealth;
import dev.slipway.servers.Probes;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import java.net.URI;
import java.util.List;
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

  /** What its services say keeps them from being ready. */
  List<Finding> troubles() {
    return ServiceHealth.troubles(name, "http://" + readiness.getAuthority());
  }
}
