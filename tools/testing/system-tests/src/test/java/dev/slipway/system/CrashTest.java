package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class CrashTest {

  @Test
  void bringUpSurvivesKillsAndThenARestoreFromAnOlderBackup() throws Exception {
    try (Site site = new Site()) {
      site.slipway("up", "--simulate", "5").ok();
      site.edit("workers.yaml", text -> text.replace("targetSize: 2", "targetSize: 1"));
      site.slipway("apply", "-f", site.examples.toString()).ok();

      await()
          .atMost(Site.PATIENCE)
          .until(() -> site.get("cluster", "edge").path("status").has("secretsRef"));
      String secrets = site.secretsBundle();
      // It knows of no bootstrap, and of only one worker.
      String backup = backUpAsInProduction(site);
      site.edit("workers.yaml", text -> text.replace("targetSize: 1", "targetSize: 2"));
      site.slipway("apply", "-f", site.examples.resolve("workers.yaml").toString()).ok();
      killServices(site);
      site.slipway("up").ok();
      await()
          .atMost(Site.PATIENCE)
          .pollInterval(Duration.ofMillis(20))
          .until(() -> !site.recorded("bootstrap").isEmpty());
      killServices(site);
      site.slipway("up").ok();

      site.slipway("apply", "-f", site.examples.toString(), "--wait", "--timeout", "5m").ok();
      site.saveCredentials();
      assertThat(site.readyNodes()).hasSize(5);
      assertThat(site.secretsBundle()).isEqualTo(secrets);
      assertThat(site.recorded("bootstrap")).containsExactly("host-1");
      assertThat(site.recorded("wipe")).isEmpty();

      String deployment =
          site.kubectl("-n", "shop", "get", "deployment", "web", "-o", "jsonpath={.metadata.uid}")
              .ok();
      assertThat(site.processes()).hasSizeGreaterThan(10);
      JsonNode pool = site.get("machinepool", "edge-worker");
      site.slipway("down").ok();
      PrivateFiles.delete(site.folder.resolve("postgres"));
      assertThat(site.slipway("restore", backup).ok()).contains("Restored the database");
      assertThat(site.processes()).extracting(process -> process.info().commandLine()).isEmpty();

      site.slipway("up").ok();
      assertThat(site.get("machinepool", "edge-worker").path("spec")).isEqualTo(pool.path("spec"));
      await().atMost(Site.PATIENCE).untilAsserted(() -> assertThat(site.readyNodes()).hasSize(5));
      site.slipway("apply", "-f", site.examples.toString(), "--wait", "--timeout", "5m").ok();
      site.talosctl("version").ok();
      assertThat(
              site.kubectl(
                      "-n", "shop", "get", "deployment", "web", "-o", "jsonpath={.metadata.uid}")
                  .ok())
          .isEqualTo(deployment);
      assertThat(site.secretsBundle()).isEqualTo(secrets);
      assertThat(site.recorded("bootstrap")).containsExactly("host-1");
      assertThat(site.recorded("wipe")).isEmpty();

      site.kubectl("-n", "shop", "delete", "configmap", "banner").ok();
      await()
          .atMost(Site.PATIENCE)
          .untilAsserted(() -> site.kubectl("-n", "shop", "get", "configmap", "banner").ok());

      specsAreTakenAgainAfterKafkaAndPostgresAreKilled(site);
    }
  }

  /** By the database's URL and a kubeconfig, as where there is no folder. Returns the file. */
  private static String backUpAsInProduction(Site site) throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(site.folder.resolve("settings.properties"))));
    site.set("SLIPWAY_DATABASE_USER", "slipway");
    site.set("SLIPWAY_DATABASE_PASSWORD", settings.getProperty("database.password"));
    String file = site.folder.resolve("backup.zip").toString();
    Finished backup =
        site.slipway(
            "backup",
            file,
            "--database",
            "postgresql://127.0.0.1:" + settings.getProperty("port.postgres") + "/slipway",
            "--kubeconfig",
            site.env("SLIPWAY_MANAGEMENT_KUBECONFIG"));
    assertThat(backup.ok()).startsWith("Backed up");
    assertThat(backup.err()).doesNotContain("Warning");
    return file;
  }

  private static void specsAreTakenAgainAfterKafkaAndPostgresAreKilled(Site site)
      throws IOException {
    ProcessHandle services = site.process("all-in-one");
    site.process("kafka").destroyForcibly();
    site.edit("application.yaml", text -> text.replace("interval: 5s", "interval: 6s"));
    String application = site.examples.resolve("application.yaml").toString();
    assertThat(site.slipway("apply", "-f", application).ok()).contains("updated");
    site.process("postgres").destroyForcibly();

    site.slipway("up").ok();

    site.slipway("wait", "application", "shop", "--timeout", "3m").ok();
    assertThat(site.get("application", "shop").at("/status/observedGeneration").asInt())
        .isEqualTo(2);
    assertThat(services.isAlive()).isTrue();
  }

  /** The supervisor goes first, or it would restart the services before {@code up} could. */
  private static void killServices(Site site) throws IOException {
    site.process("supervisor").destroyForcibly();
    site.process("all-in-one").destroyForcibly();
  }
}
