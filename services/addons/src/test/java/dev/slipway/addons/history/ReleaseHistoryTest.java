package dev.slipway.addons.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class ReleaseHistoryTest {
  @Test
  void doesNotTakeARevisionThatAFailedRollbackSupersededForAGoodOne() throws IOException {
    assertThat(
            lastGood(
                "superseded Install complete",
                "superseded Preparing upgrade",
                "failed Rollback \"a\" failed"))
        .contains(1);
    assertThat(lastGood("superseded Upgrade \"a\" failed", "failed Rollback \"a\" failed"))
        .isEmpty();
  }

  @Test
  void findsTheGoodRevisionOfAnUpgradeThatWasKilledAsItFinished() throws IOException {
    assertThat(
            lastGood(
                "superseded Install complete",
                "superseded Upgrade complete",
                "pending-upgrade Preparing upgrade"))
        .contains(2);
  }

  @Test
  void doesNotGoBackPastAnUninstall() throws IOException {
    assertThat(
            lastGood(
                "superseded Install complete",
                "superseded superseded by new release",
                "failed Release \"a\" failed"))
        .isEmpty();
  }

  /** Each revision is its status, a space and its description. */
  private static Optional<Integer> lastGood(String... described) throws IOException {
    List<ReleaseRevision> revisions = new ArrayList<>();
    for (String line : described) {
      String[] parts = line.split(" ", 2);
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out = new GZIPOutputStream(packed)) {
        out.write(Json.bytes(Map.of("info", Map.of("description", parts[1]))));
      }
      revisions.add(
          new ReleaseRevision(
              Json.tree(
                  new SecretBuilder()
                      .withNewMetadata()
                      .withLabels(
                          Map.of(
                              "status", parts[0], "version", String.valueOf(revisions.size() + 1)))
                      .endMetadata()
                      .addToData(
                          "release",
                          Base64.getEncoder()
                              .encodeToString(Base64.getEncoder().encode(packed.toByteArray())))
                      .build())));
    }
    return new ReleaseHistory(revisions).lastGood().map(ReleaseRevision::number);
  }
}
