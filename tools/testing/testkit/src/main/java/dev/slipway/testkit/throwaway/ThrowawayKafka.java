package dev.slipway.testkit.throwaway;

import dev.slipway.servers.FreePorts;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.ServerIdentity;
import dev.slipway.servers.kafka.KafkaServer;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Kafka for a test. It creates no topic by itself. */
public final class ThrowawayKafka extends ThrowawayServer {
  private final KafkaServer server;

  private ThrowawayKafka(ThrowawayFolder folder, KafkaServer server) {
    super(folder, server);
    this.server = server;
  }

  /** Returns once the broker answers. */
  public static ThrowawayKafka start() {
    return start(new KafkaServer.Open());
  }

  /** With a second port that wants TLS and SCRAM-SHA-512. Users are added through the first. */
  public static ThrowawayKafka startSecured(ServerIdentity identity) {
    return start(new KafkaServer.SecuredListener(FreePorts.next(), identity));
  }

  private static ThrowawayKafka start(KafkaServer.Access access) {
    Path jar = brokerJar();
    ThrowawayFolder folder = new ThrowawayFolder();
    var server = new KafkaServer(jar, folder.path(), FreePorts.next(), FreePorts.next(), access);
    return started(folder, new ThrowawayKafka(folder, server));
  }

  /** The value for a client's {@code bootstrap.servers}. */
  public String bootstrapServers() {
    return server.bootstrapServers();
  }

  /** The same for the port of {@link #startSecured}. */
  public String securedBootstrapServers() {
    return "127.0.0.1:" + ((KafkaServer.SecuredListener) server.access()).port();
  }

  private static Path brokerJar() {
    Path jar =
        Path.of(System.getProperty("slipway.checkout", ""))
            .resolve("tools/kafka-broker/target/slipway-kafka-broker.jar")
            .toAbsolutePath();
    if (!Files.exists(jar)) {
      throw new ServerException(
          jar
              + " is missing. Run \"make build\", and set the system property slipway.checkout to the repository's root.");
    }
    return jar;
  }
}
