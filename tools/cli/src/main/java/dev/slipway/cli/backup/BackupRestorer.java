package dev.slipway.cli.backup;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.failure.CommandFailure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A backup that has been read and checked, ready to be put back. No Secret is overwritten. */
public final class BackupRestorer {
  private final Path file;
  private final AgeEncryption.Identities identities;
  private final BackupFile.Contents contents;

  private BackupRestorer(Path file, AgeEncryption.Identities identities) throws IOException {
    this.file = file;
    this.identities = identities;
    this.contents = BackupFile.read(file, identities, OutputStream.nullOutputStream());
  }

  /** The identity files hold the age keys, which only an encrypted backup needs. */
  public static BackupRestorer from(Path file, List<Path> identities) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new CommandFailure(file + " must be a regular file, since it is read twice.");
    }
    try {
      return new BackupRestorer(file, AgeEncryption.Identities.in(identities));
    } catch (IOException e) {
      throw new CommandFailure("Cannot read " + file + ": " + e);
    }
  }

  /**
   * The database is restored last and atomically, so a restore that was cut short can be run again.
   */
  public void everything(StateStores stores, boolean replace, Consumer<String> report) {
    PostgresClient database = stores.database();
    database.requireUnused();
    int present = replace ? 0 : database.resources().size();
    if (present > 0) {
      throw new CommandFailure(
          "The database holds %d resources. To put the backup in their place, add --replace."
              .formatted(present));
    }
    KubectlSecrets secrets = stores.secrets();
    for (SavedNamespace saved : contents.namespaces()) {
      List<JsonNode> missing = saved.missingAmong(secrets.in(saved.name()));
      if (secrets.uidOf(saved.name()).equals(Optional.of(saved.uid()))) {
        // The namespace is intact, so these were probably deleted on purpose. Put back, they would
        // give their keys to the next Cluster of that name.
        for (JsonNode secret : missing) {
          report.accept(
              "Secret %1$s was deleted after the backup, and is left out. If it is needed: --secret %1$s"
                  .formatted(saved.label(secret)));
        }
      } else {
        create(secrets, saved, missing, report);
      }
    }
    try {
      database.restore(this::readAgain, contents.schemas());
    } catch (IOException e) {
      throw new CommandFailure("Cannot restore the database from " + file + ": " + e);
    }
    report.accept("Restored the database as of " + contents.takenAt());
  }

  /** Each is named as {@code NAMESPACE/NAME}. */
  public void only(List<String> labels, KubectlSecrets secrets, Consumer<String> report) {
    for (String label : labels) {
      if (!SavedNamespace.labelsOf(contents.namespaces()).contains(label)) {
        throw new CommandFailure(
            "--secret: the backup holds no " + label + "; write it as NAMESPACE/NAME");
      }
    }
    for (SavedNamespace saved : contents.namespaces()) {
      List<JsonNode> asked =
          saved.secrets().stream().filter(secret -> labels.contains(saved.label(secret))).toList();
      if (!asked.isEmpty()) {
        List<JsonNode> missing = saved.missingAmong(secrets.in(saved.name()));
        asked.stream()
            .filter(secret -> !missing.contains(secret))
            .forEach(
                secret ->
                    report.accept("Secret " + saved.label(secret) + " exists, and is left alone"));
        create(secrets, saved, asked.stream().filter(missing::contains).toList(), report);
      }
    }
  }

  /** Reading the backup twice avoids a temporary file with the decrypted database. */
  private void readAgain(OutputStream dump) throws IOException {
    if (!BackupFile.read(file, identities, dump).equals(contents)) {
      throw new CommandFailure(file + " has changed during the restore.");
    }
  }

  private static void create(
      KubectlSecrets secrets,
      SavedNamespace saved,
      List<JsonNode> missing,
      Consumer<String> report) {
    secrets.create(saved.name(), missing);
    missing.forEach(secret -> report.accept("Restored Secret " + saved.label(secret)));
  }
}
