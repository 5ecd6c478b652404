package dev.slipway.cli.local;

import dev.slipway.cli.backup.KubectlSecrets;
import dev.slipway.cli.backup.PostgresClient;
import dev.slipway.cli.backup.StateStores;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.SupervisedServer;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Opens a folder's database and Secrets, and runs their servers meanwhile if Slipway is down. */
public record FolderStores(LocalFolder folder, Toolchain tools, Consumer<String> progress) {
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  /** Slipway may be up or down. */
  public void use(Consumer<StateStores> work) {
    folder.existingSettings();
    folder.requireOwner();
    folder.locked(
        progress,
        () -> {
          FolderSettings settings = folder.existingSettings();
          settings.management().ifPresent(UserKubeconfig::requireUnchanged);
          if (folder.isRunning()) {
            work.accept(stores(settings));
          } else {
            serve(settings, work);
          }
          return true;
        });
  }

  /** Slipway must be down. The folder may be new, and then takes the kubeconfig as up would. */
  public void useWhileDown(Optional<Path> kubeconfig, Consumer<StateStores> work) {
    var options =
        new FolderSettings.Options(
            kubeconfig.map(UserKubeconfig::read),
            Optional.empty(),
            Optional.empty(),
            Optional.empty());
    folder.claim();
    folder.locked(
        progress,
        () -> {
          if (servicesRun()) {
            throw new CommandFailure(
                "Slipway runs in " + folder.path() + ". Run \"slipway down\" first.");
          }
          FolderSettings earlier = folder.settings().orElseGet(FolderSettings::fresh);
          FolderSettings wanted = FolderPorts.completed(earlier.merge(options));
          wanted.management().ifPresent(UserKubeconfig::requireUnchanged);
          // Until the restore has worked, another management cluster may still be chosen.
          serve(earlier.neverStarted() ? wanted.withNeverStarted(true) : wanted, work);
          folder.save(wanted.withPorts(folder.existingSettings().ports()));
          return true;
        });
  }

  private void serve(FolderSettings wanted, Consumer<StateStores> work) {
    ProcessFolder processes = folder.processes();
    FolderSettings settings = FolderPorts.movedIfTaken(wanted, processes, progress);
    folder.save(settings);
    List<Component> components = components(settings).stores();
    List<String> stopped =
        components.stream()
            .map(Component::name)
            .filter(name -> processes.find(name).isEmpty())
            .toList();
    Map<String, SupervisedServer> supervised = new LinkedHashMap<>();
    try {
      for (Component component : components) {
        supervised.put(
            component.name(),
            component.start(processes, supervised, SupervisedServer.Listener.NONE));
      }
      supervised.values().forEach(server -> server.awaitReady(START_LIMIT));
      work.accept(stores(settings));
    } finally {
      supervised.values().forEach(SupervisedServer::release);
      Waiting.forAll(stopped, processes::stop);
    }
  }

  private StateStores stores(FolderSettings settings) {
    return new StateStores(
        PostgresClient.of(components(settings).postgres()),
        new KubectlSecrets(
            tools.find(Tool.KUBECTL), folder.managementKubeconfig(settings), System.getenv()));
  }

  private LocalComponents components(FolderSettings settings) {
    return new LocalComponents(folder, settings, InstalledJars.current(), tools);
  }

  private boolean servicesRun() {
    ProcessFolder processes = folder.processes();
    List<String> services = new ArrayList<>(FolderSettings.SERVICES);
    services.add(FolderSettings.ALL_IN_ONE);
    return processes.find(Supervisor.NAME).isPresent()
        || ServiceInstance.of(services, FolderSettings.MOST_INSTANCES).stream()
            .anyMatch(instance -> processes.find(instance.name()).isPresent());
  }
}
