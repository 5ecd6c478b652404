package dev.slipway.cli.local;

import dev.slipway.servers.Digest;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.Jvm;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.SupervisedServer;
import dev.slipway.servers.toolchain.Toolchain;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The background process that keeps a folder's components running. It holds no state of its own, so
 * it can be killed at any time: the next one adopts what still runs. SIGTERM stops everything.
 */
public final class Supervisor implements SupervisedServer.Listener {
  static final String NAME = "supervisor";

  private final LocalFolder folder;
  private final Map<String, SupervisedServer> supervised = new LinkedHashMap<>();

  private Supervisor(LocalFolder folder) {
    this.folder = folder;
  }

  /** The one argument is the folder. */
  public static void main(String[] args) {
    new Supervisor(new LocalFolder(Path.of(args[0]))).run();
  }

  /**
   * Its fingerprint covers every component, so a supervisor that was started for other components
   * is replaced.
   */
  static Launch launch(LocalFolder folder, InstalledJars jars, List<Component> components) {
    // A session of its own keeps it clear of the terminal's hang-up and Ctrl-C.
    List<String> command = new ArrayList<>(List.of("setsid"));
    command.addAll(
        Jvm.command(
            64,
            List.of(
                "-D" + InstalledJars.HOME_PROPERTY + "=" + jars.home(),
                "-cp",
                jars.commandJar().toString(),
                Supervisor.class.getName(),
                folder.path().toString())));
    List<String> digests = new ArrayList<>(List.of(Digest.ofFile(jars.commandJar())));
    components.forEach(component -> digests.add(component.server().launch().fingerprint()));
    return Launch.of(command, folder.path())
        .inheriting(Map.of(Launch.OWNER_VARIABLE, folder.ownerMark()))
        .withRevision(Digest.of(digests));
  }

  private void run() {
    FolderSettings settings = folder.existingSettings();
    supervise(
        new LocalComponents(folder, settings, InstalledJars.current(), Toolchain.standard()).all());
    Runtime.getRuntime().addShutdownHook(new Thread(this::stopEverything));
    // Without its folder, nothing could find these processes to stop them.
    while (Files.exists(folder.settingsFile())) {
      folder.processes().log(NAME).rotateIfLarge();
      Waiting.pause(Duration.ofSeconds(1));
    }
    noted(NAME, folder.settingsFile() + " is gone");
  }

  private void supervise(List<Component> components) {
    ProcessFolder processes = folder.processes();
    List<String> wanted = components.stream().map(Component::name).toList();
    Waiting.forAll(
        processes.names().stream()
            .filter(name -> !name.equals(NAME) && !wanted.contains(name))
            .toList(),
        processes::stop);
    if (!wanted.contains(LocalComponents.SIMULATOR)) {
      ProcessFolder.stopAllUnder(folder.subfolder(LocalComponents.SIMULATOR));
    }
    for (Component component : components) {
      supervised.put(component.name(), component.start(processes, supervised, this));
    }
  }

  private void stopEverything() {
    noted(NAME, "stopping");
    supervised.values().forEach(SupervisedServer::release);
    FolderShutdown.stopComponents(folder);
    PrivateFiles.delete(folder.subfolder("run").resolve(NAME + ".pid"));
  }

  @Override
  public void noted(String name, String event) {
    System.out.println(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + name + ": " + event);
  }

  @Override
  public void keepsFailing(String name, String explanation) {
    try {
      PrivateFiles.write(folder.failureFile(name), explanation);
    } catch (ServerException diskFull) {
      // The restarts must go on, so that the component returns once there is room.
      noted(name, explanation);
    }
  }
}
