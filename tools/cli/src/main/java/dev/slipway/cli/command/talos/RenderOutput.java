package dev.slipway.cli.command.talos;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.pki.KeyType;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;

/** The folder that configs are written to. A bundle that is there is never replaced by another. */
public record RenderOutput(Path folder) {
  public static SecretsBundle readBundle(Path file) {
    try {
      return SecretsBundle.parse(
          PrivateFiles.read(file)
              .orElseThrow(() -> new CommandFailure("cannot read " + file + ": no such file")));
    } catch (IllegalArgumentException e) {
      throw new CommandFailure(file + " is not a secrets bundle: " + e.getMessage());
    }
  }

  /** The given bundle, or else the folder's, or else a new one. */
  public SecretsBundle bundle(Optional<SecretsBundle> given) {
    if (!Files.exists(bundleFile())) {
      return given.orElseGet(
          () ->
              SecretsBundle.generate(KeyType.RSA_4096.generate().getPrivate(), Clock.systemUTC()));
    }
    SecretsBundle present = readBundle(bundleFile());
    if (given.isPresent() && !given.get().fingerprint().equals(present.fingerprint())) {
      throw new CommandFailure(
          bundleFile()
              + " holds another cluster's keys, which could not be made again; choose another --out");
    }
    return present;
  }

  /** {@code configs} go by their Machine's name. */
  public void write(SecretsBundle bundle, String talosconfig, Map<String, String> configs) {
    if (configs.containsKey("secrets")) {
      throw new CommandFailure(
          "the config of the Machine named secrets would overwrite secrets.yaml; rename it");
    }
    if (!Files.exists(bundleFile())) {
      PrivateFiles.writeDurably(bundleFile(), bundle.yaml());
    }
    PrivateFiles.write(folder.resolve("talosconfig"), talosconfig);
    configs.entrySet().parallelStream()
        .forEach(
            config ->
                PrivateFiles.write(folder.resolve(config.getKey() + ".yaml"), config.getValue()));
  }

  private Path bundleFile() {
    return folder.resolve(SecretsBundle.KEY);
  }
}
