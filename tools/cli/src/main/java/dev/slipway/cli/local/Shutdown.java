package dev.slipway.cli.local;

import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import java.util.List;

/** Stops a folder's processes by their records, which works whoever was killed before. */
final class Shutdown {
  /** These outlast their clients, so that each client can finish and say goodbye. */
  private static final List<String> STORES = List.of("kafka", "postgres", "kube-apiserver", "etcd");

  private Shutdown() {}

  /** Stops the supervisor and every part. The caller holds the folder's lock. */
  static void stopAll(LocalFolder folder) {
    killSupervisor(folder);
    stopParts(folder);
  }

  /** Ends the restarts and leaves the parts as they are. */
  static void killSupervisor(LocalFolder folder) {
    folder.processes().find(Supervisor.NAME).ifPresent(ProcessId::kill);
    folder.processes().stop(Supervisor.NAME);
  }

  static void stopParts(LocalFolder folder) {
    ProcessFolder processes = folder.processes();
    Waiting.forAll(
        processes.names().stream()
            .filter(name -> !name.equals(Supervisor.NAME) && !STORES.contains(name))
            .toList(),
        processes::stop);
    ProcessFolder.stopAllUnder(folder.subfolder(Parts.SIMULATOR));
    Waiting.forAll(STORES, processes::stop);
    killStrays(folder);
  }

  /** Kills what has no record, such as a helm whose service was killed. */
  static void killStrays(LocalFolder folder) {
    for (List<ProcessId> left = processesOf(folder); !left.isEmpty(); left = processesOf(folder)) {
      left.forEach(ProcessId::kill);
    }
  }

  /** Every other process that descends from one of the folder's supervisors. */
  static List<ProcessId> processesOf(LocalFolder folder) {
    return ProcessId.withVariable(Launch.OWNER_VARIABLE, folder.ownerMark());
  }
}
