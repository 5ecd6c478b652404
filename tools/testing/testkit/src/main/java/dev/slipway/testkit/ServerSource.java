package dev.slipway.testkit;

import dev.slipway.testkit.throwaway.ThrowawayKafka;
import dev.slipway.testkit.throwaway.ThrowawayPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Where a service under test gets its Kafka and PostgreSQL from. */
enum ServerSource {
  EMBEDDED {
    @Override
    Started kafka() {
      ThrowawayKafka kafka = ThrowawayKafka.start();
      return Started.kafka(kafka.bootstrapServers(), kafka::close);
    }

    @Override
    Started postgres() {
      ThrowawayPostgres postgres = ThrowawayPostgres.start();
      return Started.postgres(
          postgres.url(), postgres.user(), postgres.password(), postgres::close);
    }
  },

  /** Testcontainers, with the images of docker-compose.yml. */
  CONTAINERS {
    @Override
    Started kafka() {
      KafkaContainer kafka =
          new KafkaContainer("apache/kafka:4.1.2")
              .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false");
      kafka.start();
      return Started.kafka(kafka.getBootstrapServers(), kafka::stop);
    }

    @Override
    Started postgres() {
      PostgreSQLContainer postgres = new PostgreSQLContainer("postgres:18");
      postgres.start();
      String url =
          "postgresql://%s:%d/%s"
              .formatted(
                  postgres.getHost(),
                  postgres.getMappedPort(PostgreSQLContainer.POSTGRESQL_PORT),
                  postgres.getDatabaseName());
      return Started.postgres(url, postgres.getUsername(), postgres.getPassword(), postgres::stop);
    }
  };

  private static final String CHOICE = "SLIPWAY_TEST_SERVERS";

  /** A running server, and the settings that lead a service to it. */
  record Started(Map<String, String> settings, Runnable stop) {
    static Started kafka(String servers, Runnable stop) {
      return new Started(Map.of("kafka.bootstrap.servers", servers), stop);
    }

    static Started postgres(String url, String user, String password, Runnable stop) {
      return new Started(
          Map.of(
              "slipway.database.url", url,
              "slipway.database.user", user,
              "slipway.database.password", password),
          stop);
    }
  }

  abstract Started kafka();

  abstract Started postgres();

  /** Containers wherever a Docker engine runs, unless the environment chooses. */
  static ServerSource chosen() {
    return switch (System.getenv().getOrDefault(CHOICE, "")) {
      case "embedded" -> EMBEDDED;
      case "containers" -> CONTAINERS;
      case "" -> dockerRuns() ? CONTAINERS : EMBEDDED;
      default -> throw new IllegalArgumentException(CHOICE + " must be embedded or containers");
    };
  }

  // With no sign of an engine, Testcontainers would search for a while and then log an error.
  private static boolean dockerRuns() {
    boolean likely =
        System.getenv("DOCKER_HOST") != null
            || Stream.of(
                    Path.of("/var/run"),
                    Path.of(System.getenv().getOrDefault("XDG_RUNTIME_DIR", "/run")),
                    Path.of(System.getProperty("user.home"), ".docker/desktop"))
                .anyMatch(folder -> Files.exists(folder.resolve("docker.sock")));
    return likely && DockerClientFactory.instance().isDockerAvailable();
  }
}
