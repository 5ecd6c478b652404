package dev.slipway.cli.backup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.Desired;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Takes a backup. Slipway may run meanwhile. */
public final class BackupWriter {
  private final Path file;
  private final AgeEncryption.Recipients recipients;

  /** With no recipient, the file is not encrypted. */
  public BackupWriter(Path file, List<String> recipients) {
    this.file = file;
    this.recipients = AgeEncryption.Recipients.of(recipients);
    if (Files.exists(file)) {
      throw new CommandFailure(file + " exists, and a backup is never written over another file.");
    }
    if (!Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
      throw new CommandFailure("The folder of " + file + " does not exist.");
    }
  }

  /** Returns a summary for the user. */
  public String take(StateStores stores, Consumer<String> warnings) {
    try {
      Path dump = Files.createTempFile("slipway-", ".dump");
      try {
        return take(stores, dump, warnings);
      } finally {
        PrivateFiles.delete(dump);
      }
    } catch (IOException | GeneralSecurityException e) {
      throw new CommandFailure("Cannot write " + file + ": " + e);
    }
  }

  private String take(StateStores stores, Path dump, Consumer<String> warnings)
      throws IOException, GeneralSecurityException {
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    // The database first: a Secret is written before any row that refers to it.
    var key = AgeEncryption.ThrowawayKey.generate();
    List<String> schemas;
    try (OutputStream raw = Files.newOutputStream(dump);
        OutputStream out = key.recipient().encrypt(raw)) {
      schemas = stores.database().dump(out);
    }
    List<Desired> resources = stores.database().resources();
    KubectlSecrets secrets = stores.secrets();
    List<SavedNamespace> namespaces = new ArrayList<>();
    resources.stream()
        .collect(groupingBy(resource -> resource.metadata().namespace(), TreeMap::new, toList()))
        .forEach(
            (name, own) -> {
              Optional<String> uid = secrets.uidOf(name);
              if (uid.isPresent()) {
                namespaces.add(SavedNamespace.of(name, uid.get(), secrets.in(name), own));
              }
            });
    try (InputStream raw = Files.newInputStream(dump);
        InputStream in = key.identity().decrypt(raw, dump)) {
      var contents = new BackupFile.Contents(BackupFile.FORMAT, now, schemas, namespaces);
      BackupFile.write(file, recipients, contents, in::transferTo);
    }

    List<String> saved = SavedNamespace.labelsOf(namespaces);
    resources.stream()
        .filter(resource -> resource.kind().equals(Kinds.CLUSTER.name()))
        .map(cluster -> cluster.metadata().namespace() + "/" + cluster.metadata().name())
        .filter(cluster -> !saved.contains(cluster + "-secrets"))
        .forEach(
            cluster ->
                warnings.accept(
                    "Warning: the backup lacks the keys of Cluster %1$s, since the management cluster has no Secret %1$s-secrets."
                        .formatted(cluster)));
    return "Backed up %d resources and %d Secrets to %s"
        .formatted(resources.size(), saved.size(), file);
  }
}
