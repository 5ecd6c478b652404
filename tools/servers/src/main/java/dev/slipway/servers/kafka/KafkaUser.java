package dev.slipway.servers.kafka;

import static java.util.stream.Collectors.toMap;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import java.nio.file.Path;
import java.util.Map;

/** Who can sign in to the Kafka of {@code slipway up}. */
public enum KafkaUser {
  /** May do everything. */
  SERVICES("slipway"),
  /** Writes the spec topics, and reads the replies. */
  PUBLISHER("publisher"),
  /** Reads the desired state, the statuses and the apply results. */
  READER("reader");

  private final String username;

  KafkaUser(String username) {
    this.username = username;
  }

  public String username() {
    return username;
  }

  /** The settings of a Java client. kcat reads them too, if the JAAS entry has just this form. */
  public Map<String, String> clientSettings(String bootstrapServers, String password) {
    return Map.of(
        "bootstrap.servers",
        bootstrapServers,
        "security.protocol",
        "SASL_PLAINTEXT",
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";"
            .formatted(username, password));
  }

  /** Where a folder of {@code up} keeps these settings, one NAME=VALUE to a line. */
  public Path fileIn(Path folder) {
    return folder.resolve("logins").resolve(username + ".properties");
  }

  public Map<String, Object> clientSettingsIn(Path folder) {
    return PrivateFiles.read(fileIn(folder))
        .orElseThrow(() -> new ServerException(fileIn(folder) + " is missing."))
        .lines()
        .map(line -> line.split("=", 2))
        .collect(toMap(pair -> pair[0], pair -> pair[1]));
  }
}
