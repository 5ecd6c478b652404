package dev.slipway.bench.scale;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.servers.postgres.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The lower bound for a spec: a Kafka hop, a database commit and another hop. */
final class LatencyBaseline implements AutoCloseable {
  private static final String FIRST = "benchmark.first";
  private static final String SECOND = "benchmark.second";

  private final SpecPublisher publisher;
  private final Connection database;
  private final List<TopicTail> tails;
  private final BlockingQueue<Long> arrivals = new LinkedBlockingQueue<>();

  LatencyBaseline(SplitServices services, SpecPublisher publisher) throws SQLException {
    this.publisher = publisher;
    Map<String, Object> brokers = services.kafka();
    try (Admin admin = Admin.create(brokers)) {
      KafkaClients.answer(
          admin
              .createTopics(
                  Stream.of(FIRST, SECOND).map(name -> new NewTopic(name, 1, (short) 1)).toList())
              .all());
    }
    database =
        DriverManager.getConnection(
            "jdbc:postgresql://" + services.address("postgres") + "/" + PostgresServer.DATABASE,
            PostgresServer.USER,
            services.databasePassword());
    try (Statement statement = database.createStatement()) {
      statement.execute("create schema benchmark create table hop (body bytea)");
    }
    tails =
        List.of(
            new TopicTail(brokers, FIRST, this::commitAndPassOn),
            new TopicTail(brokers, SECOND, record -> arrivals.add(System.nanoTime())));
  }

  Duration time(byte[] payload) throws InterruptedException {
    long start = System.nanoTime();
    publisher.send(FIRST, "spec", payload);
    return Duration.ofNanos(
        requireNonNull(arrivals.poll(1, TimeUnit.MINUTES), "the record did not arrive") - start);
  }

  @Override
  public void close() throws SQLException {
    tails.forEach(TopicTail::close);
    database.close();
  }

  private void commitAndPassOn(ConsumerRecord<String, byte[]> record) {
    try (PreparedStatement insert =
        database.prepareStatement("insert into benchmark.hop values (?)")) {
      insert.setBytes(1, record.value());
      insert.executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    publisher.send(SECOND, record.key(), record.value());
  }
}
