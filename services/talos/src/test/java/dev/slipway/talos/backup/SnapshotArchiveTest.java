package dev.slipway.talos.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.model.Digests;
import dev.slipway.model.kinds.cluster.EtcdBackup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HexFormat;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotArchiveTest {
  private static final EtcdBackup HOURLY = new EtcdBackup("0 * * * *", 2, null);
  private static final Instant START = Instant.parse("2026-01-01T10:30:00Z");

  @TempDir Path folder;

  @Test
  void aFolderFollowsTheScheduleAndIsPrivate() throws IOException {
    Path own = folder.resolve("default/edge");
    followsTheSchedule(new FolderSnapshotStore(own));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(own)))
        .isEqualTo("rwx------");
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(own.resolve("etcd-20260101T123000Z-aaaaaaaa.db"))))
        .isEqualTo("rw-------");
  }

  /**
   * It needs a server with the bucket {@code backups}, which takes the key {@code test} with the
   * secret {@code test}.
   */
  @Test
  void aBucketFollowsTheScheduleAndRefusesAWrongKey() throws IOException {
    String endpoint = System.getProperty("slipway.s3");
    assumeTrue(endpoint != null, "-Dslipway.s3=URL names no S3 server");
    EtcdBackup.S3 settings =
        new EtcdBackup.S3("backups", "t" + UUID.randomUUID(), endpoint, "us-east-1", "unused");
    try (S3SnapshotStore store = new S3SnapshotStore(settings, "default/edge", "test", "test");
        S3SnapshotStore stranger = new S3SnapshotStore(settings, "default/edge", "test", "wrong")) {
      followsTheSchedule(store);
      assertThatThrownBy(stranger::list).hasMessageContaining("HTTP 403");
    }
  }

  private static void followsTheSchedule(SnapshotStore store) throws IOException {
    SnapshotArchive earlier = new SnapshotArchive(store, "bbbbbbbb");
    earlier.takeIfDue(HOURLY, START.minusSeconds(9999), snapshotOf("another cluster"));
    SnapshotArchive snapshots = new SnapshotArchive(store, "aaaaaaaa");
    assertThat(snapshots.takeIfDue(HOURLY, START, snapshotOf("one")).next())
        .isEqualTo("2026-01-01T11:00:00Z");
    assertThat(snapshots.takeIfDue(HOURLY, START.plusSeconds(600), snapshotOf("early")).taken())
        .isFalse();
    snapshots.takeIfDue(HOURLY, START.plusSeconds(3600), snapshotOf("two"));

    assertThatThrownBy(
            () ->
                snapshots.takeIfDue(
                    HOURLY, START.plusSeconds(7000), out -> out.write(new byte[99])))
        .hasMessageContaining("damaged");
    assertThat(snapshots.names()).hasSize(2);

    SnapshotArchive.Rotation third =
        snapshots.takeIfDue(HOURLY, START.plusSeconds(7200), snapshotOf("three"));
    assertThat(third.deleted()).containsExactly("etcd-20260101T103000Z-aaaaaaaa.db");
    assertThat(snapshots.names()).hasSize(2).endsWith(third.newest());
    assertThat(earlier.names()).hasSize(1);
    snapshots.read(
        third.newest(), content -> assertThat(content).asString(UTF_8).startsWith("three"));
  }

  private static SnapshotArchive.Source snapshotOf(String text) {
    return out -> {
      out.write(text.getBytes(UTF_8));
      out.write(HexFormat.of().parseHex(Digests.sha256(text.getBytes(UTF_8))));
    };
  }
}
