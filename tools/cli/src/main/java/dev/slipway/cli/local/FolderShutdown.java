package dev.slipway.cli.local;

import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import java.util.List;

/** Stops a folder's processes by their pid files, so it works without the supervisor too. */
final class FolderShutdown {
  /** These stop last, so that their clients can shut down cleanly. */
  private static final List<String> STORES = List.of("kafka", "postgres", "kube-apiserver", "etcd");

  private FolderShutdown() {}

  /** Stops the supervisor and every component. The caller holds the folder's lock. */
  static void stopAll(LocalFolder folder) {
    killSupervisor(folder);
    stopComponents(folder);
  }

  /** The components keep running, and nothing restarts them. */
  static void killSupervisor(LocalFolder folder) {
    folder.processes().find(Supervisor.NAME).ifPresent(ProcessId::kill);
    folder.processes().stop(Supervisor.NAME);
  }

  static void stopComponents(LocalFolder folder) {
    ProcessFolder processes = folder.processes();
    Waiting.forAll(
        processes.names().stream()
            .filter(name -> !name.equals(Supervisor.NAME) && !STORES.contains(name))
            .toList(),
        processes::stop);
    ProcessFolder.stopAllUnder(folder.subfolder(LocalComponents.SIMULATOR));
    Waiting.forAll(STORES, processes::stop);
    killStrays(folder);
  }

  /** Kills what has no pid file, such as a helm whose service was killed. */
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
