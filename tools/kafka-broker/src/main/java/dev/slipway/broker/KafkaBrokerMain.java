package dev.slipway.broker;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** Runs one Kafka node on loopback as both broker and controller, until it is told to stop. */
public final class KafkaBrokerMain {
  private static final int NODE_ID = 1;
  private static final String CONTROLLER = "CONTROLLER";

  private KafkaBrokerMain() {}

  /**
   * Takes the data folder, the clients' port and the controller's port. With {@code logins}, both
   * ports require a login as one of the {@link SaslUsers}. With {@code tls}, a second port of the
   * clients requires TLS, SCRAM and ACLs; the PEM file has its key and certificate.
   */
  public static void main(String[] args) {
    String mode = args.length == 6 ? args[3] : "";
    if (args.length != 3 && !List.of("logins", "tls").contains(mode)) {
      System.err.println(
          "Usage: slipway-kafka-broker DATA_FOLDER PORT CONTROLLER_PORT"
              + " [logins TOPIC_PREFIX READY_FILE | tls TLS_PORT PEM]");
      System.exit(2);
    }
    try {
      Path data = Path.of(args[0]);
      Properties settings = settings(data, args[1], args[2]);
      if (mode.equals("logins")) {
        SaslUsers.require(settings);
      } else if (mode.equals("tls")) {
        addSecuredListener(settings, args[4], args[5]);
      }
      KafkaRaftServer server = start(data, settings);
      if (mode.equals("logins")) {
        SaslUsers.grant("127.0.0.1:" + args[1], args[4]);
        Files.writeString(Path.of(args[5]), "");
      }
      server.awaitShutdown();
    } catch (Exception e) {
      System.err.println("Kafka could not start: " + e + "; cause: " + e.getCause());
      // Threads of a half-started broker would keep the JVM alive, and nobody would restart it.
      Runtime.getRuntime().halt(1);
    }
  }

  private static KafkaRaftServer start(Path data, Properties settings) throws Exception {
    // Formatting writes this file last, so a format that was cut short is done again.
    if (!Files.exists(data.resolve("meta.properties"))) {
      format(data);
    }
    KafkaConfig config = KafkaConfig.fromProps(settings, false);
    KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
    server.startup();
    Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown, "shutdown"));
    return server;
  }

  private static void format(Path data) throws Exception {
    new Formatter()
        .setPrintStream(System.out)
        .setNodeId(NODE_ID)
        .setClusterId(Uuid.randomUuid().toString())
        .setDirectories(List.of(data.toString()))
        .setMetadataLogDirectory(data.toString())
        .setControllerListenerName(CONTROLLER)
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        .run();
  }

  private static void addSecuredListener(Properties settings, String port, String pemFile) {
    for (String list : List.of("listeners", "advertised.listeners")) {
      settings.put(list, settings.getProperty(list) + ",SASL_SSL://127.0.0.1:" + port);
    }
    settings.put(
        "listener.security.protocol.map",
        "CLIENTS:PLAINTEXT,SASL_SSL:SASL_SSL," + CONTROLLER + ":PLAINTEXT");
    settings.put("ssl.keystore.type", "PEM");
    settings.put("ssl.keystore.location", pemFile);
    settings.put("sasl.enabled.mechanisms", "SCRAM-SHA-512");
    settings.put(
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule required;");
    // ACLs apply to users who sign in. The plain port stays open, to set them.
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    settings.put("super.users", "User:ANONYMOUS");
  }

  private static Properties settings(Path data, String port, String controllerPort) {
    String clients = "CLIENTS://127.0.0.1:" + port;
    String controller = "127.0.0.1:" + controllerPort;
    Properties settings = new Properties();
    settings.put("node.id", String.valueOf(NODE_ID));
    settings.put("process.roles", "broker,controller");
    settings.put("log.dirs", data.toString());
    settings.put("listeners", clients + "," + CONTROLLER + "://" + controller);
    settings.put("advertised.listeners", clients);
    settings.put("listener.security.protocol.map", "CLIENTS:PLAINTEXT,CONTROLLER:PLAINTEXT");
    settings.put("inter.broker.listener.name", "CLIENTS");
    settings.put("controller.listener.names", CONTROLLER);
    settings.put("controller.quorum.voters", NODE_ID + "@" + controller);
    settings.put("auto.create.topics.enable", "false");

    settings.put("offsets.topic.replication.factor", "1");
    settings.put("offsets.topic.num.partitions", "2");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("transaction.state.log.num.partitions", "1");

    // Groups form at once, and notice a killed member within seconds.
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("group.min.session.timeout.ms", "1000");
    settings.put("group.consumer.min.session.timeout.ms", "6000");
    settings.put("group.consumer.session.timeout.ms", "10000");
    settings.put("group.consumer.min.heartbeat.interval.ms", "500");
    settings.put("group.consumer.heartbeat.interval.ms", "500");

    // After a kill, the controller takes the broker back only once its old session has run out.
    settings.put("broker.session.timeout.ms", "5000");
    settings.put("broker.heartbeat.interval.ms", "500");

    settings.put("num.network.threads", "2");
    settings.put("num.io.threads", "4");
    settings.put("background.threads", "2");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
    settings.put("log.segment.bytes", String.valueOf(64 << 20));
    settings.put("log.index.size.max.bytes", String.valueOf(1 << 20));
    settings.put("metric.reporters", "");
    return settings;
  }
}
