package dev.slipway.cli.local;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.servers.Digest;
import dev.slipway.servers.FolderLock;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.UserFolders;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.prometheus.PrometheusServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The folder in which {@code slipway up} keeps its settings, data, process records and logs. */
public record LocalFolder(Path path) {
  private static final List<String> SUBFOLDERS =
      List.of(
          "run",
          "logs",
          "kafka",
          "postgres",
          "management",
          "prometheus",
          "simulator",
          "services",
          "logins");

  /** What a client needs to call the gateway. */
  public record Connection(URI url, String token) {
    @Override
    public String toString() {
      return "Connection[" + url + "]";
    }
  }

  /** Follows links, so that every way to name a folder finds the same processes. */
  public LocalFolder {
    path = real(path.toAbsolutePath());
  }

  /** {@code SLIPWAY_DIR}, else {@code slipway/default} in the user's data folder. */
  public static LocalFolder standard(Map<String, String> environment) {
    String named = environment.getOrDefault("SLIPWAY_DIR", "");
    return new LocalFolder(
        named.isEmpty() ? UserFolders.data(environment).resolve("default") : Path.of(named));
  }

  /** Empty if {@code up} never ran here. Says nothing about whether Slipway runs now. */
  public Optional<Connection> connection() {
    return settings().map(settings -> new Connection(settings.url("gateway"), settings.token()));
  }

  /** Where the simulator's controls are. */
  public URI simulator() {
    FolderSettings settings = existingSettings();
    if (settings.simulatedHosts() == 0) {
      throw new CommandFailure(
          "There are no simulated hosts in " + path + ". Run \"slipway up --simulate N\".");
    }
    return settings.url(LocalComponents.SIMULATOR);
  }

  /** Says whether the supervisor runs. */
  public boolean isRunning() {
    return processes().find(Supervisor.NAME).isPresent();
  }

  Optional<FolderSettings> settings() {
    if (!Files.isDirectory(path)) {
      return Optional.empty();
    }
    return PrivateFiles.read(settingsFile()).map(text -> SettingsFile.parse(text, settingsFile()));
  }

  FolderSettings existingSettings() {
    String never = "Slipway was never started in " + path + ". Run \"slipway up\".";
    return settings().orElseThrow(() -> new CommandFailure(never));
  }

  void save(FolderSettings settings) {
    PrivateFiles.writeDurably(settingsFile(), SettingsFile.format(settings));
  }

  /** Writes the passwords in the forms that the clients of Kafka and Prometheus read. */
  void writeLogins(FolderSettings settings) {
    for (KafkaUser user : KafkaUser.values()) {
      StringBuilder text = new StringBuilder();
      new TreeMap<>(settings.kafkaClient(user))
          .forEach((name, value) -> text.append(name + "=" + value + "\n"));
      PrivateFiles.write(user.fileIn(path), text.toString());
    }
    PrivateFiles.write(prometheusLogin().resolve("username"), PrometheusServer.USER);
    PrivateFiles.write(
        prometheusLogin().resolve("password"), settings.prometheusPassword().orElseThrow());
  }

  Path prometheusLogin() {
    return subfolder("logins").resolve("prometheus");
  }

  Path settingsFile() {
    return path.resolve("settings.properties");
  }

  Path subfolder(String name) {
    if (!SUBFOLDERS.contains(name)) {
      throw new IllegalArgumentException(name + " is not listed in SUBFOLDERS");
    }
    return path.resolve(name);
  }

  /** Holds the reason while a component keeps failing to start. */
  Path failureFile(String component) {
    return subfolder("run").resolve(component + ".failure");
  }

  Path managementKubeconfig(FolderSettings settings) {
    return settings
        .management()
        .map(UserKubeconfig::kubeconfig)
        .orElseGet(() -> subfolder("management").resolve("kubeconfig"));
  }

  /**
   * An environment value that marks this folder's processes. As a digest it is ASCII in any locale.
   */
  String ownerMark() {
    return Digest.of(List.of(path.toString()));
  }

  ProcessFolder processes() {
    return new ProcessFolder(path);
  }

  /** Runs the work while no other {@code up} or {@code down} changes this folder. */
  <T> T locked(Consumer<String> progress, Supplier<T> work) {
    return FolderLock.holding(
        path, () -> progress.accept("Waiting for another slipway command in " + path), work);
  }

  /** Makes sure that {@code up} may write here, and makes a new or empty folder private. */
  void claim() {
    if (Files.exists(path) && !Files.isDirectory(path)) {
      throw new CommandFailure("--dir: " + path + " is not a folder.");
    }
    List<Path> entries = PrivateFiles.list(PrivateFiles.createFolder(path));
    if (Files.exists(settingsFile())) {
      requireOwner();
      return;
    }
    for (Path entry : entries) {
      if (SUBFOLDERS.contains(entry.getFileName().toString())) {
        throw new CommandFailure(
            "%s exists, but %s does not. Restore that file, or choose another --dir."
                .formatted(entry, settingsFile()));
      }
    }
    if (entries.isEmpty()) {
      try {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
      } catch (IOException notOurs) {
        // Each file inside is created private anyway.
      }
    }
  }

  /** Root would otherwise leave files here that the folder's own user cannot change. */
  void requireOwner() {
    try {
      var owner = Files.getOwner(settingsFile());
      if (!owner.equals(Files.getOwner(Path.of("/proc/self/stat")))) {
        throw new CommandFailure(
            path + " belongs to the user " + owner.getName() + ". Run slipway as that user.");
      }
    } catch (IOException e) {
      throw new CommandFailure("Cannot read the owner of " + settingsFile() + ": " + e);
    }
  }

  private static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException notYetThere) {
      Path parent = path.getParent();
      return parent == null ? path : real(parent).resolve(path.getFileName()).normalize();
    }
  }
}
