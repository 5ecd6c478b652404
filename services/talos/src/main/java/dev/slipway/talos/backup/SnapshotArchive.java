package dev.slipway.talos.backup;

import dev.slipway.model.kinds.cluster.EtcdBackup;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * The snapshots that were taken under one secrets bundle. Other files, such as those of an earlier
 * cluster of the same name, are never restored or deleted.
 */
final class SnapshotArchive implements AutoCloseable {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final String PREFIX = "etcd-";
  private static final int HASH_BYTES = 32;

  /** Writes a snapshot. */
  interface Source {
    void writeTo(OutputStream out) throws IOException;
  }

  /** What one check of the schedule did. */
  record Rotation(String newest, boolean taken, List<String> deleted, int kept, Instant next) {}

  private final SnapshotStore store;
  private final String suffix;

  SnapshotArchive(SnapshotStore store, String bundleFingerprint) {
    this.store = store;
    this.suffix = "-" + bundleFingerprint.substring(0, 8) + ".db";
  }

  /** Oldest first. */
  List<String> names() throws IOException {
    Pattern own = Pattern.compile(PREFIX + "\\d{8}T\\d{6}Z" + Pattern.quote(suffix));
    return store.list().stream().filter(own.asMatchPredicate()).sorted().toList();
  }

  /** Takes a snapshot if one is due. Old ones go only after a new one is checked and stored. */
  Rotation takeIfDue(EtcdBackup settings, Instant now, Source source) throws IOException {
    List<String> names = new ArrayList<>(names());
    if (!names.isEmpty()) {
      String newest = names.get(names.size() - 1);
      Instant next =
          settings
              .cron()
              .next(
                  TIME.parse(
                      newest.substring(PREFIX.length(), newest.length() - suffix.length()),
                      Instant::from));
      if (now.isBefore(next)) {
        return new Rotation(newest, false, List.of(), names.size(), next);
      }
    }
    String name = PREFIX + TIME.format(now) + suffix;
    Path file = Files.createTempFile("slipway-etcd", null);
    try {
      try (OutputStream out = Files.newOutputStream(file)) {
        source.writeTo(out);
      }
      verify(file);
      store.put(name, file);
    } finally {
      Files.delete(file);
    }
    names.add(name);
    List<String> old = List.copyOf(names.subList(0, Math.max(0, names.size() - settings.keep())));
    for (String each : old) {
      store.delete(each);
    }
    return new Rotation(name, true, old, names.size() - old.size(), settings.cron().next(now));
  }

  /** Hands a snapshot to the reader, once all of it has been fetched and checked. */
  void read(String name, Consumer<InputStream> reader) throws IOException {
    Path file = Files.createTempFile("slipway-etcd", null);
    try {
      try (InputStream in = store.open(name);
          OutputStream out = Files.newOutputStream(file)) {
        in.transferTo(out);
      }
      verify(file);
      try (InputStream in = Files.newInputStream(file)) {
        reader.accept(in);
      }
    } finally {
      Files.delete(file);
    }
  }

  @Override
  public void close() {
    store.close();
  }

  /** etcd ends a snapshot with the SHA-256 of all before it. */
  private static void verify(Path file) throws IOException {
    long left = Files.size(file) - HASH_BYTES;
    try (DigestInputStream in =
        new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("SHA-256"))) {
      boolean whole = left > 0;
      while (whole && left > 0) {
        int read = in.readNBytes((int) Math.min(left, 1 << 20)).length;
        whole = read > 0;
        left -= read;
      }
      byte[] hash = in.getMessageDigest().digest();
      if (!whole || !MessageDigest.isEqual(hash, in.readAllBytes())) {
        throw new IOException("the snapshot is damaged: it does not match its own checksum");
      }
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
