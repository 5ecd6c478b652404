package dev.slipway.cli.backup;

import com.exceptionfactory.jagged.PayloadException;
import com.exceptionfactory.jagged.framework.armor.ArmoredDecodingException;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A backup on disk: a zip of {@code backup.json} and {@code database.dump}, perhaps encrypted. */
final class BackupFile {
  static final int FORMAT = 1;
  private static final String CONTENTS = "backup.json";
  private static final String DUMP = "database.dump";

  /** All but the database itself. */
  record Contents(
      int format, Instant takenAt, List<String> schemas, List<SavedNamespace> namespaces) {}

  private BackupFile() {}

  /** The file appears whole or not at all, with mode 0600. */
  static void write(
      Path file, AgeEncryption.Recipients recipients, Contents contents, ByteSource dump)
      throws IOException {
    Path draft = Files.createTempFile(file.toAbsolutePath().resolveSibling("."), ".draft", null);
    try {
      try (OutputStream raw = Files.newOutputStream(draft);
          var zip = new ZipOutputStream(new BufferedOutputStream(recipients.encrypt(raw)))) {
        zip.putNextEntry(new ZipEntry(CONTENTS));
        zip.write(Json.bytes(contents));
        zip.putNextEntry(new ZipEntry(DUMP));
        dump.writeTo(zip);
      }
      try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        written.force(true);
      }
      Files.move(draft, file);
    } finally {
      PrivateFiles.delete(draft);
    }
  }

  /** Reads the whole file, and so checks it, and writes the database's part to {@code dump}. */
  static Contents read(Path file, AgeEncryption.Identities identities, OutputStream dump)
      throws IOException {
    try (InputStream raw = Files.newInputStream(file);
        InputStream plain = new BufferedInputStream(identities.decrypt(raw, file));
        var zip = new ZipInputStream(plain)) {
      expect(zip, CONTENTS);
      Contents contents = Json.read(zip.readAllBytes(), Contents.class);
      if (contents.format() != FORMAT) {
        throw new CommandFailure(
            "%s has the format %d, and this slipway reads only %d. Use the version that made it, or a later one."
                .formatted(file, contents.format(), FORMAT));
      }
      // The names are pasted into SQL, so they must be plain words.
      if (!String.join(",", contents.schemas()).matches("\\w+(,\\w+)*")) {
        throw new ZipException("its list of schemas is not valid");
      }
      expect(zip, DUMP);
      zip.transferTo(dump);
      plain.transferTo(OutputStream.nullOutputStream());
      return contents;
    } catch (NoSuchFileException e) {
      throw new CommandFailure(file + " does not exist.");
    } catch (PayloadException e) {
      throw new CommandFailure(
          file + " is damaged: it was cut short or changed after its encryption.");
    } catch (ZipException
        | EOFException
        | IllegalArgumentException
        | GeneralSecurityException
        | ArmoredDecodingException e) {
      throw new CommandFailure(
          file + " is damaged, or is not a backup of Slipway: " + e.getMessage());
    }
  }

  private static void expect(ZipInputStream zip, String name) throws IOException {
    ZipEntry entry = zip.getNextEntry();
    if (entry == null || !entry.getName().equals(name)) {
      throw new ZipException("it lacks " + name);
    }
  }
}
