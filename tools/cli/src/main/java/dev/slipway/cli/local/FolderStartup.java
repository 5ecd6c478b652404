package dev.slipway.cli.local;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import dev.slipway.servers.toolchain.Toolchain;
import java.util.List;
import java.util.function.Consumer;

/** Brings a folder to the state that its settings describe, from whatever state it is in. */
record FolderStartup(
    LocalFolder folder, InstalledJars jars, Toolchain tools, Consumer<String> progress) {

  /**
   * The supervisor that runs once {@link #begin} has returned.
   *
   * @param coldStart nothing ran before, so everything is stopped again if the start fails
   */
  private record Started(
      FolderSettings settings,
      List<Component> components,
      ProcessId supervisor,
      boolean coldStart,
      boolean first) {}

  /** Returns the settings once every component is ready. */
  FolderSettings run(FolderSettings.Options options) {
    folder.claim();
    Started started = folder.locked(progress, () -> begin(options));
    try {
      new StartupWaiter(folder, started.components(), progress).await(started.supervisor());
      return started.settings();
    } catch (CommandFailure failure) {
      throw new CommandFailure(
          failure.getMessage() + "\n" + folder.locked(progress, () -> afterFailure(started)));
    }
  }

  private Started begin(FolderSettings.Options options) {
    FolderSettings earlier = folder.settings().orElseGet(FolderSettings::fresh);
    FolderSettings wanted = FolderPorts.completed(earlier.merge(options));
    wanted.management().ifPresent(UserKubeconfig::requireUnchanged);
    if (earlier.neverStarted()) {
      folder.save(wanted.withNeverStarted(true));
    }
    ProcessFolder processes = folder.processes();

    // This finds or installs every program before anything that runs is touched.
    List<Component> components = components(wanted);
    components.forEach(component -> PrivateFiles.delete(folder.failureFile(component.name())));
    var running = processes.adopt(Supervisor.NAME, Supervisor.launch(folder, jars, components));
    if (running.isPresent()) {
      folder.writeLogins(wanted);
      progress.accept("Slipway is running in " + folder.path());
      return new Started(wanted, components, running.get().id(), false, false);
    }

    progress.accept("Starting Slipway in " + folder.path());
    boolean coldStart = FolderShutdown.processesOf(folder).isEmpty();
    FolderShutdown.killSupervisor(folder);
    FolderSettings settings = FolderPorts.movedIfTaken(wanted, processes, progress);
    folder.save(settings);
    folder.writeLogins(settings);
    components = settings.equals(wanted) ? components : components(settings);
    ProcessId supervisor =
        processes.start(Supervisor.NAME, Supervisor.launch(folder, jars, components)).id();
    return new Started(settings, components, supervisor, coldStart, earlier.neverStarted());
  }

  /** Returns a sentence on what is left. Another command may have taken over in the meantime. */
  private String afterFailure(Started started) {
    boolean takenOver =
        folder
            .processes()
            .find(Supervisor.NAME)
            .filter(id -> !id.equals(started.supervisor()))
            .isPresent();
    if (takenOver) {
      return "Another \"slipway up\" has changed the folder's options, and goes on.";
    }
    if (!started.coldStart()) {
      return "The other parts are left as they are. \"slipway down\" stops them.";
    }
    FolderShutdown.stopAll(folder);
    if (started.first()) {
      folder.save(started.settings().withNeverStarted(true));
    }
    return "Everything is stopped again. The logs are in " + folder.subfolder("logs") + ".";
  }

  private List<Component> components(FolderSettings settings) {
    return new LocalComponents(folder, settings, jars, tools).all();
  }
}
