package dev.slipway.cli.local;

import dev.slipway.cli.CommandFailure;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import dev.slipway.servers.toolchain.Toolchain;
import java.util.List;
import java.util.function.Consumer;

/** Brings a folder to the state that its settings describe, from whatever state it is in. */
record Startup(
    LocalFolder folder, Installation installation, Toolchain tools, Consumer<String> progress) {

  /**
   * The supervisor that now runs.
   *
   * @param fromRest nothing ran before, so a failure may stop everything again
   */
  private record Begun(
      Settings settings, List<Part> parts, ProcessId supervisor, boolean fromRest, boolean first) {}

  /** Returns the settings once every part is ready. */
  Settings run(Settings.Options options) {
    folder.claim();
    Begun begun = folder.locked(progress, () -> begin(options));
    try {
      new Readiness(folder, begun.parts(), progress).await(begun.supervisor());
      return begun.settings();
    } catch (CommandFailure failure) {
      throw new CommandFailure(
          failure.getMessage() + "\n" + folder.locked(progress, () -> afterFailure(begun)));
    }
  }

  private Begun begin(Settings.Options options) {
    Settings earlier = folder.settings().orElseGet(Settings::fresh);
    Settings wanted = Ports.completed(earlier.with(options));
    wanted.management().ifPresent(ManagementCluster::requireUnchanged);
    if (earlier.neverStarted()) {
      folder.save(wanted.afterFailedFirstStart());
    }
    ProcessFolder processes = folder.processes();

    // This finds or installs every program before anything that runs is touched.
    List<Part> parts = parts(wanted);
    parts.forEach(part -> PrivateFiles.delete(folder.failureFile(part.name())));
    var running = processes.adopt(Supervisor.NAME, Supervisor.launch(folder, installation, parts));
    if (running.isPresent()) {
      folder.writeLogins(wanted);
      progress.accept("Slipway is running in " + folder.path());
      return new Begun(wanted, parts, running.get().id(), false, false);
    }

    progress.accept("Starting Slipway in " + folder.path());
    boolean fromRest = Shutdown.processesOf(folder).isEmpty();
    Shutdown.killSupervisor(folder);
    Settings settings = Ports.movedIfTaken(wanted, processes, progress);
    folder.save(settings);
    folder.writeLogins(settings);
    parts = settings.equals(wanted) ? parts : parts(settings);
    ProcessId supervisor =
        processes.start(Supervisor.NAME, Supervisor.launch(folder, installation, parts)).id();
    return new Begun(settings, parts, supervisor, fromRest, earlier.neverStarted());
  }

  /** Returns a sentence on what is left. Another command may have taken over in the meantime. */
  private String afterFailure(Begun begun) {
    boolean takenOver =
        folder
            .processes()
            .find(Supervisor.NAME)
            .filter(id -> !id.equals(begun.supervisor()))
            .isPresent();
    if (takenOver) {
      return "Another \"slipway up\" has changed the folder's options, and goes on.";
    }
    if (!begun.fromRest()) {
      return "The other parts are left as they are. \"slipway down\" stops them.";
    }
    Shutdown.stopAll(folder);
    if (begun.first()) {
      folder.save(begun.settings().afterFailedFirstStart());
    }
    return "Everything is stopped again. The logs are in " + folder.subfolder("logs") + ".";
  }

  private List<Part> parts(Settings settings) {
    return new Parts(folder, settings, installation, tools).all();
  }
}
