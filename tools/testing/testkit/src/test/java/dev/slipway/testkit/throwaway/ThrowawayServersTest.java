package dev.slipway.testkit.throwaway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import dev.slipway.servers.process.ShortCommand;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class ThrowawayServersTest {
  @Test
  void kafkaKeepsItsTopicsOverARestart() throws Exception {
    try (var kafka = ThrowawayKafka.start()) {
      Map<String, Object> settings = Map.of("bootstrap.servers", kafka.bootstrapServers());
      try (Admin admin = Admin.create(settings)) {
        admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1))).all().get();
      }

      kafka.stop();
      kafka.resume();

      try (Admin admin = Admin.create(settings)) {
        assertThat(admin.listTopics().names().get()).containsExactly("kept");
      }
    }
  }

  @Test
  void postgresWantsThePasswordAndGivesNoAccessToFiles() throws Exception {
    try (var postgres = ThrowawayPostgres.start();
        var connection =
            DriverManager.getConnection(postgres.jdbcUrl(), postgres.user(), postgres.password());
        var sql = connection.createStatement()) {
      sql.execute("CREATE SCHEMA gateway");
      sql.execute("CREATE DATABASE another");

      assertThatThrownBy(() -> sql.execute("SELECT pg_read_file('PG_VERSION')"))
          .hasMessageContaining("permission denied");
      assertThatThrownBy(() -> DriverManager.getConnection(postgres.jdbcUrl(), "slipway", "wrong"))
          .hasMessageContaining("password authentication failed");
    }
  }

  @Test
  void kubernetesRunsControllersSurvivesAnApiOutageAndLeavesNothing() {
    Path folder;
    List<ProcessId> started;
    try (var cluster = ThrowawayKubernetes.startWithControllers()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> kubectl(cluster, "get serviceaccount default").isPresent());

      cluster.controlPlane().stopApiServer();
      assertThat(kubectl(cluster, "get serviceaccount default")).isEmpty();
      cluster.controlPlane().startApiServer();
      assertThat(kubectl(cluster, "get serviceaccount default")).isPresent();

      folder = cluster.controlPlane().spec().folder();
      var processes = new ProcessFolder(folder);
      started = processes.names().stream().flatMap(name -> processes.find(name).stream()).toList();
    }

    assertThat(started).hasSize(4).noneMatch(ProcessId::isAlive);
    assertThat(folder).doesNotExist();
  }

  private static Optional<String> kubectl(ThrowawayKubernetes cluster, String arguments) {
    List<String> command = new ArrayList<>();
    command.add(Toolchain.standard().find(Tool.KUBECTL).toString());
    command.add("--kubeconfig=" + cluster.kubeconfigFile());
    command.add("--cache-dir=" + cluster.kubeconfigFile().resolveSibling("kubectl-cache"));
    command.addAll(List.of(arguments.split(" ", -1)));
    return ShortCommand.output(command);
  }
}
