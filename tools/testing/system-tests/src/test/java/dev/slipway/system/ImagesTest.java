package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.testkit.PgBouncer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.testcontainers.containers.BindMode;

/**
 * Each service in its image, beside the servers of {@code slipway up}. Where PgBouncer is
 * installed, it stands between them and PostgreSQL.
 */
class ImagesTest extends MainJob {
  /** The settings that name a server or log in to it, which here are the site's own. */
  private static final String OF_THE_SITE = "KAFKA_.*|SLIPWAY_(DATABASE_.*|PROMETHEUS_URL|TOKEN)";

  private static final boolean MEASURING = Boolean.getBoolean("slipway.measure");

  private final Map<String, ServiceContainer> containers = new TreeMap<>();
  private final Deque<Runnable> stops = new ArrayDeque<>();

  @Override
  void up(Site site) throws IOException {
    Podman podman = new Podman();
    stops.push(podman::close);
    LocalImages.loadInto(podman);
    podman.serveTestcontainers();

    site.slipway("up", "--simulate", "5").ok();
    Map<String, String> settings = takeTheServicesPlace();
    PgBouncer.start(
            site.folder.resolve("pgbouncer"),
            settings.get("SLIPWAY_DATABASE_URL"),
            settings.get("SLIPWAY_DATABASE_USER"),
            settings.get("SLIPWAY_DATABASE_PASSWORD"))
        .ifPresent(
            pooler -> {
              stops.push(pooler::close);
              settings.put("SLIPWAY_DATABASE_URL", pooler.url());
            });
    Path access = site.folder.resolve("management-access");
    PrivateFiles.write(
        access.resolve("kubeconfig"),
        Files.readString(Path.of(settings.get("SLIPWAY_MANAGEMENT_KUBECONFIG"))));
    Path prometheusLogin = Path.of(settings.get("SLIPWAY_PROMETHEUS_CREDENTIALS_DIR"));
    // The site's own folder keeps other users out.
    share(access);
    share(prometheusLogin);
    share(site.repo);
    Finished.run(
            List.of("git", "-C", site.repo.toString(), "config", "core.sharedRepository", "0644"),
            Map.of())
        .ok();

    Map<String, Path> volumes =
        Map.of("management-access", access, "prometheus-login", prometheusLogin);
    JsonNode compose = Compose.services(Map.of());
    for (String service : Site.services()) {
      int port =
          service.equals("gateway")
              ? URI.create(site.env("SLIPWAY_URL")).getPort()
              : FreePorts.next();
      var container = new ServiceContainer(podman, compose.path(service), volumes, port);
      List.copyOf(container.getEnvMap().keySet()).stream()
          .filter(name -> name.matches(OF_THE_SITE) && settings.containsKey(name))
          .forEach(name -> container.addEnv(name, settings.get(name)));
      // The examples' repository and charts are files.
      container
          .withEnv("SLIPWAY_ALLOW_FILE_SOURCES", "true")
          .withFileSystemBind(site.repo.toString(), site.repo.toString(), BindMode.READ_ONLY)
          .withLogConsumer(frame -> log(service, frame.getUtf8String()));
      if (!MEASURING) {
        // No service lives long enough here for the optimising compiler to pay for itself.
        container.addEnv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
      }
      containers.put(service, container);
      stops.push(container::stop);
    }
    Waiting.forAll(Site.services(), this::start);
    site.set("SLIPWAY_URL", site.env("SLIPWAY_URL"));
    site.set("SLIPWAY_TOKEN", site.env("SLIPWAY_TOKEN"));
  }

  @Override
  List<String> serviceProcesses() {
    return List.of();
  }

  /** Not demo.sh, whose {@code slipway up} would start the services' processes again. */
  @Override
  Finished demo() throws IOException {
    Finished applied =
        site.slipway("apply", "-f", site.examples.toString(), "--wait", "--timeout", "5m");
    applied.ok();
    site.saveCredentials();
    return applied;
  }

  @Override
  @AfterAll
  void stop() {
    try {
      stops.forEach(Runnable::run);
    } finally {
      super.stop();
    }
  }

  @Override
  @Test
  @Order(2)
  void theDoctorFindsNoFault() {
    // As for the compose file, which has no folder and no supervisor to check.
    site.set("SLIPWAY_DIR", site.folder.resolve("none").toString());
    Finished doctor = site.slipway("doctor");
    site.set("SLIPWAY_DIR", site.folder.toString());

    assertThat(doctor.ok())
        .containsPattern("OK +gateway")
        .containsPattern("OK +management cluster");
  }

  @Test
  @Order(2)
  void theReconcilersProgramsRunInItsImage() {
    ServiceContainer reconciler = containers.get("reconciler");
    reconciler.run("kustomize", "version");
    reconciler.run("sops", "--version", "--disable-version-check");
    reconciler.run("helm", "version");
  }

  @Test
  @Order(10)
  void aGoodCommitIsPromoted() throws IOException {
    Releases releases = new Releases(site, "[{weight: 30, duration: 4s}]");
    String rollout = releases.rolloutOf(releases.release("1.1"));

    await()
        .atMost(Site.PATIENCE)
        .until(() -> site.get("rollout", rollout).at("/status/phase").asText(), "Promoted"::equals);
    releases.awaitShop("Ready");
    assertThat(releases.deployments()).containsExactly("1.1 x2");
  }

  /** Also leaves what each has used in target/images.txt, for the chart's requests. */
  @Test
  @Order(100)
  void everyServiceHasRunConfinedAndIsStillHealthy() throws IOException {
    StringBuilder usage = new StringBuilder();
    for (var each : containers.entrySet()) {
      ServiceContainer container = each.getValue();
      container.checkHealth();
      String status = container.read("/proc/1/status");
      assertThat(status)
          .containsPattern("Uid:(\\s+65532){4}")
          .containsPattern("CapBnd:\\s+0+\\n")
          .containsPattern("NoNewPrivs:\\s+1");
      assertThat(container.read("/proc/1/mounts")).containsPattern("(?m)^\\S+ / \\S+ ro,");
      assertThat(container.run("java", "-XshowSettings:system", "-version"))
          .containsPattern("Memory Limit: [\\d.]+[MG]");
      long pid = container.getCurrentContainerInfo().getState().getPidLong();
      ProcessHandle.Info jvm = ProcessHandle.of(pid).orElseThrow().info();
      usage.append(
          "%-10s  peak %s  processor %d s of %d s%n"
              .formatted(
                  each.getKey(),
                  status.replaceFirst("(?s).*VmHWM:\\s+(\\d+ kB).*", "$1"),
                  jvm.totalCpuDuration().orElseThrow().toSeconds(),
                  Duration.between(jvm.startInstant().orElseThrow(), Instant.now()).toSeconds()));
    }
    Files.writeString(Site.CHECKOUT.resolve("tools/testing/system-tests/target/images.txt"), usage);
  }

  /** Stops the process of the site's services for good, and returns the settings that it had. */
  private Map<String, String> takeTheServicesPlace() throws IOException {
    Map<String, String> settings = new HashMap<>();
    byte[] environment =
        Files.readAllBytes(Path.of("/proc/" + site.process("all-in-one").pid() + "/environ"));
    Stream.of(new String(environment, UTF_8).split("\0", -1))
        .filter(variable -> variable.matches("(?s)(KAFKA|SLIPWAY)_\\w+=.*"))
        .map(variable -> variable.split("=", 2))
        .forEach(variable -> settings.put(variable[0], variable[1]));
    ProcessFolder processes = new ProcessFolder(site.folder);
    processes.find("supervisor").orElseThrow().kill();
    processes.stop("all-in-one");
    return settings;
  }

  private void start(String service) {
    try {
      containers.get(service).start();
    } catch (RuntimeException e) {
      throw new IllegalStateException(
          service + " did not start." + new ProcessFolder(site.folder).log(service).excerpt(), e);
    }
  }

  /** Among the site's logs, which are searched for secrets. */
  private void log(String service, String text) {
    try {
      Files.writeString(site.folder.resolve("logs/" + service + ".log"), text, CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void share(Path folder) {
    Finished.run(List.of("chmod", "-R", "a+rX", folder.toString()), Map.of()).ok();
  }
}
