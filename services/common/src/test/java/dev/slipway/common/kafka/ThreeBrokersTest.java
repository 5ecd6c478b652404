package dev.slipway.common.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.process.Jvm;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka's own main class, told only where to listen. Its default is one replica. */
class ThreeBrokersTest {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final String JARS =
      System.getProperty("slipway.checkout") + "/tools/kafka-broker/target/lib/*";

  private record Defaults(String prefix, int partitions, Optional<Short> replicas)
      implements ServiceConfig.TopicConfig {}

  private final Path folder;
  private final int controllerPort = FreePorts.next();
  private final List<ProcessId> started = new ArrayList<>();

  ThreeBrokersTest(@TempDir Path folder) {
    this.folder = folder;
  }

  @AfterEach
  void stop() {
    started.forEach(ProcessId::kill);
  }

  @Test
  void everyTopicGetsThreeReplicasOfWhichAWriteMustReachTwo() {
    String servers = String.join(",", start(1), start(2), start(3));
    KafkaClients kafka =
        new KafkaClients(
            Map.of("bootstrap.servers", servers),
            new Defaults("slipway.", 4, Optional.empty()),
            List.of());

    try (Admin admin = kafka.admin()) {
      await()
          .atMost(PATIENCE)
          .ignoreExceptions()
          .until(() -> admin.describeCluster().nodes().get().size() == 3);
      await().atMost(PATIENCE).ignoreExceptions().untilAsserted(() -> check(kafka, admin));
    }
  }

  private static void check(KafkaClients kafka, Admin admin) {
    Map<String, TopicDescription> topics = kafka.ensureTopics(admin);
    assertThat(topics.values().stream().flatMap(topic -> topic.partitions().stream()))
        .isNotEmpty()
        .allMatch(partition -> partition.replicas().size() == 3);
    List<ConfigResource> resources =
        topics.keySet().stream()
            .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
            .toList();
    assertThat(KafkaClients.answer(admin.describeConfigs(resources).all()))
        .allSatisfy(
            (topic, config) ->
                assertThat(config.get("min.insync.replicas").value())
                    .as(topic.name())
                    .isEqualTo("2"));
  }

  /** The first is also the controller. Gives the broker's address. */
  private String start(int id) {
    String address = "127.0.0.1:" + FreePorts.next();
    Path home = folder.resolve("broker-" + id);
    PrivateFiles.write(
        home.resolve("server.properties"),
        """
        node.id=%d
        process.roles=%s
        listeners=PLAINTEXT://%s%s
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@127.0.0.1:%d
        log.dirs=data
        """
            .formatted(
                id,
                id == 1 ? "broker,controller" : "broker",
                address,
                id == 1 ? ",CONTROLLER://127.0.0.1:" + controllerPort : "",
                controllerPort));
    ProcessId format =
        java(
            home,
            "kafka.tools.StorageTool",
            "format",
            "--config=server.properties",
            "--cluster-id=c2xpcHdheS10ZXN0LWlkMQ");
    await().atMost(PATIENCE).until(() -> !format.isAlive());
    java(home, "kafka.Kafka", "server.properties");
    return address;
  }

  private ProcessId java(Path home, String... arguments) {
    List<String> command = Jvm.command(512, List.of("-cp", JARS));
    command.addAll(List.of(arguments));
    ProcessId process = new ProcessFolder(home).start(arguments[0], Launch.of(command, home)).id();
    started.add(process);
    return process;
  }
}
