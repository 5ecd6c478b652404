package dev.slipway.cli.local;

import dev.slipway.cli.doctor.DoctorFinding;
import dev.slipway.cli.doctor.ServiceHealthCheck;
import dev.slipway.servers.process.ProcessFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What {@code slipway doctor} can tell of the folder of {@code up}, without the gateway. */
public record FolderChecks(LocalFolder folder) {
  private static final long LEAST_FREE_BYTES = 1L << 30;

  public List<DoctorFinding> run() {
    FolderSettings settings = folder.existingSettings();
    List<DoctorFinding> findings = new ArrayList<>(List.of(disk()));
    Path kubeconfig = folder.managementKubeconfig(settings);
    if (settings.management().isPresent() && !Files.isReadable(kubeconfig)) {
      findings.add(
          DoctorFinding.fault(
              "kubeconfig",
              kubeconfig
                  + " cannot be read; restore it, or give its new place to `slipway up --kubeconfig`"));
    }
    if (!folder.isRunning()) {
      findings.add(
          DoctorFinding.fault(
              Supervisor.NAME,
              "does not run; start it with `slipway up --dir " + folder.path() + "`"));
      return findings;
    }
    ProcessFolder processes = folder.processes();
    Set<String> names = new TreeSet<>(processes.names());
    names.addAll(settings.services());
    for (String name : names) {
      String seeLog = "see " + processes.log(name).path();
      if (processes.find(name).isEmpty()) {
        findings.add(DoctorFinding.fault(name, "does not run; " + seeLog));
      } else if (settings.services().contains(name)) {
        findings.addAll(ServiceHealthCheck.of(name, settings.url(name).toString(), seeLog));
      } else {
        findings.add(DoctorFinding.ok(name, "runs"));
      }
    }
    return findings;
  }

  private DoctorFinding disk() {
    long free = folder.path().toFile().getUsableSpace();
    String detail = folder.path() + " has " + (free >> 20) + " MiB free";
    return free < LEAST_FREE_BYTES
        ? DoctorFinding.note("disk", detail + "; Kafka, PostgreSQL and etcd stop when it is full")
        : DoctorFinding.ok("disk", detail);
  }
}
