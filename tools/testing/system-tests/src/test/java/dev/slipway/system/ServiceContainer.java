package dev.slipway.system;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.Volume;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.utility.DockerImageName;

/**
 * A service's image, started as its entry in docker-compose.yml says. It shares the machine's
 * network, since the servers around it listen on loopback.
 */
final class ServiceContainer extends GenericContainer<ServiceContainer> {
  private final Podman podman;
  private final JsonNode entry;

  /** A named volume is the folder that stands for it, or else an empty one in memory. */
  ServiceContainer(Podman podman, JsonNode entry, Map<String, Path> volumes, int port) {
    super(DockerImageName.parse(entry.path("image").asText()));
    this.podman = podman;
    this.entry = entry;
    withImagePullPolicy(image -> false);
    withNetworkMode("host");
    entry.path("environment").forEachEntry((name, value) -> addEnv(name, value.asText()));
    addEnv("QUARKUS_HTTP_HOST", "127.0.0.1");
    addEnv("QUARKUS_HTTP_PORT", Integer.toString(port));
    entry.path("volumes").forEach(volume -> mount(volume, volumes));
    withCreateContainerCmdModifier(this::confine);
    waitingFor(new HealthCheck());
  }

  /**
   * Runs a program in the container, and returns all that it has printed. Not through the API,
   * where each call leaves a process behind for five minutes.
   */
  String run(String... command) {
    Finished finished =
        podman.run(
            Stream.concat(Stream.of("exec", getContainerId()), Stream.of(command))
                .toArray(String[]::new));
    return finished.ok() + finished.err();
  }

  /** The base image has no {@code cat}. */
  String read(String file) {
    return run("bash", "-c", "echo \"$(<" + file + ")\"");
  }

  void checkHealth() {
    run(Compose.healthCheck(entry).toArray(String[]::new));
  }

  private void mount(JsonNode volume, Map<String, Path> volumes) {
    String source = volume.path("source").asText();
    String target = volume.path("target").asText();
    BindMode mode = volume.path("read_only").asBoolean() ? BindMode.READ_ONLY : BindMode.READ_WRITE;
    if (volume.path("type").asText().equals("bind")) {
      withFileSystemBind(source, target, mode);
    } else if (volumes.containsKey(source)) {
      withFileSystemBind(volumes.get(source).toString(), target, mode);
    } else if (source.isEmpty()) {
      withCreateContainerCmdModifier(create -> create.withVolumes(new Volume(target)));
    } else {
      withTmpFs(Map.of(target, "mode=1777"));
    }
  }

  private void confine(CreateContainerCmd create) {
    if (entry.has("user")) {
      create.withUser(entry.path("user").asText());
    }
    create
        .getHostConfig()
        .withReadonlyRootfs(entry.path("read_only").asBoolean())
        .withMemory(entry.path("mem_limit").asLong())
        .withCapDrop(
            entry
                .path("cap_drop")
                .valueStream()
                .map(name -> Capability.valueOf(name.asText()))
                .toArray(Capability[]::new))
        .withSecurityOpts(entry.path("security_opt").valueStream().map(JsonNode::asText).toList());
  }

  /** With no systemd, podman would never run the check by itself. */
  private final class HealthCheck extends AbstractWaitStrategy {
    @Override
    protected void waitUntilReady() {
      await()
          .atMost(Site.PATIENCE.multipliedBy(2))
          .pollInterval(Duration.ofSeconds(5))
          .failFast("the container has ended", () -> !isRunning())
          .untilAsserted(ServiceContainer.this::checkHealth);
    }
  }
}
