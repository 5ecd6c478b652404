package dev.slipway.servers.kafka;

import dev.slipway.servers.Digest;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Probes;
import dev.slipway.servers.ServerIdentity;
import dev.slipway.servers.process.Jvm;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.StopPolicy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * One Kafka node (KRaft) in a JVM of its own.
 *
 * @param brokerJar what the kafka-broker module builds, with its {@code lib} folder beside it
 */
public record KafkaServer(Path brokerJar, Path folder, int port, int controllerPort, Access access)
    implements Server {
  private static final short API_VERSIONS = 18;
  private static final int CORRELATION_ID = 0x51195;

  private static final String TLS_FILE = "tls.pem";

  /** The broker writes it once the users have their ACLs. */
  private static final String READY_FILE = "ready";

  /** How clients authenticate. */
  public sealed interface Access {}

  /** Anyone, for tests. */
  public record Open() implements Access {}

  /** As {@link Open}, with a second port for clients that wants TLS and SCRAM-SHA-512. */
  public record SecuredListener(int port, ServerIdentity identity) implements Access {}

  /** Only a {@link KafkaUser}, on the controller's port too. */
  public record Logins(String topicPrefix, Function<KafkaUser, String> passwords)
      implements Access {}

  /** The value for a client's {@code bootstrap.servers}. */
  public String bootstrapServers() {
    return "127.0.0.1:" + port;
  }

  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public Launch launch() {
    // A relative data folder, because Kafka would split a path at each comma.
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-jar",
                brokerJar.toString(),
                "data",
                String.valueOf(port),
                String.valueOf(controllerPort)));
    Map<String, String> environment = new HashMap<>();
    if (access instanceof SecuredListener listener) {
      arguments.addAll(List.of("tls", String.valueOf(listener.port()), TLS_FILE));
    } else if (access instanceof Logins logins) {
      arguments.addAll(List.of("logins", logins.topicPrefix(), READY_FILE));
      for (KafkaUser user : KafkaUser.values()) {
        environment.put(
            "PASSWORD_" + user.username().toUpperCase(Locale.ROOT), logins.passwords().apply(user));
      }
    }
    return Launch.of(Jvm.command(512, arguments), folder)
        .withEnvironment(environment)
        .withRevision(Digest.ofFile(brokerJar))
        .withStop(StopPolicy.terminateWithin(20));
  }

  @Override
  public void prepare(ProcessFolder processes) {
    PrivateFiles.delete(folder.resolve(READY_FILE));
    if (access instanceof SecuredListener listener) {
      PrivateFiles.write(folder.resolve(TLS_FILE), listener.identity().pem());
    }
  }

  /** Sends ApiVersions, which the broker answers only once it has joined its controller. */
  @Override
  public boolean answers() {
    if (access instanceof Logins && !Files.exists(folder.resolve(READY_FILE))) {
      return false;
    }
    ByteBuffer request = ByteBuffer.allocate(14);
    request.putInt(10).putShort(API_VERSIONS).putShort((short) 0);
    request.putInt(CORRELATION_ID).putShort((short) 0);
    byte[] answer = Probes.exchange(port, request.array(), 8);
    return answer.length == 8 && ByteBuffer.wrap(answer).getInt(4) == CORRELATION_ID;
  }
}
