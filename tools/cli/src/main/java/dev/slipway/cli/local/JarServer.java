package dev.slipway.cli.local;

import dev.slipway.cli.doctor.DoctorFinding;
import dev.slipway.cli.doctor.ServiceHealthCheck;
import dev.slipway.servers.Probes;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import java.net.URI;
import java.util.List;
import java.util.Optional;

/** One of Slipway's own programs: a service or the simulator. */
record JarServer(String name, Launch launch, URI readiness, Optional<UserKubeconfig> management)
    implements Server {

  @Override
  public void prepare(ProcessFolder processes) {
    management.ifPresent(UserKubeconfig::requireUnchanged);
  }

  @Override
  public boolean answers() {
    return Probes.http(readiness);
  }

  /** The readiness checks that its services fail. */
  List<DoctorFinding> failingChecks() {
    return ServiceHealthCheck.failingChecks(name, "http://" + readiness.getAuthority());
  }
}
